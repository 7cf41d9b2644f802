// Answers the resource plug-in, until pbs_mom hangs up or has had no job for a while.
#pragma once

#include <string>

namespace cputally::torque {

void serve(const std::string& home);

}  // namespace cputally::torque
