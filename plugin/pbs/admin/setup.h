// `cputally setup pbs` and PBS's part of `cputally doctor`.
#pragma once

#include "admin/adapter.h"

namespace cputally::pbs {

Result<admin::Plan> plan_install(const admin::Context& context);
Result<admin::Plan> plan_removal(const admin::Context& context);
Result<std::string> qmgr_input(const admin::Context& context);
std::vector<admin::Finding> findings(const admin::Context& context);

}  // namespace cputally::pbs
