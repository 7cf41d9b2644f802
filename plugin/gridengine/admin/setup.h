// `cputally setup gridengine`.
#pragma once

#include "admin/adapter.h"
#include "plugin/gridengine/admin/site.h"

namespace cputally::gridengine {

// The program that the shepherd's stub calls.
std::string task_program(const admin::Context& context);

Result<admin::Plan> plan_install(const Site& site, const admin::Context& context);
Result<admin::Plan> plan_removal(const Site& site, const admin::Context& context);
Result<std::string> bare_lines(const admin::Context& context);

}  // namespace cputally::gridengine
