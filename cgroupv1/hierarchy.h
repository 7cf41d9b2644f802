// The v1 hierarchy that holds the cpuacct controller, alone or co-mounted.
#pragma once

#include "core/cgroup.h"

namespace cputally::cgroupv1 {

std::unique_ptr<Hierarchy> hierarchy_at(Fd root, std::string place);

// cpuacct.usage_user and usage_sys are unscaled, and wrong on 4.x kernels; they are never read.
Result<Reading> parse_cpuacct(std::string_view usage, std::string_view stat);

}  // namespace cputally::cgroupv1
