// cputally setup htcondor, and its part of cputally doctor.
#pragma once

#include "admin/adapter.h"

namespace cputally::htcondor {

Result<admin::Plan> plan_install(const admin::Context& context);
std::vector<admin::Finding> check_host(const admin::Context& context);

}  // namespace cputally::htcondor
