// Our place in the four scripts that pbs_mom runs as root around a job.
#pragma once

#include <string>

#include "admin/plan.h"

namespace cputally::torque {

// HOME/cputally/hook, which stays when cputally is uninstalled. Whatever becomes of `program`, it
// succeeds within two seconds.
std::string hook_text(const std::string& home, const std::string& program);

// The line that calls it, for the top of each script.
std::string hook_line(const std::string& home);

Status plan_hooking(admin::Plan& plan, const std::string& home);
Status plan_unhooking(admin::Plan& plan, const std::string& home);

}  // namespace cputally::torque
