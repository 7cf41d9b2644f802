// The unified hierarchy. Its groups count CPU time with no controller enabled, and we enable none.
#pragma once

#include "core/cgroup.h"

namespace cputally::cgroupv2 {

std::unique_ptr<Hierarchy> hierarchy_at(Fd root, std::string place);

Result<Reading> parse_cpu_stat(std::string_view text);

}  // namespace cputally::cgroupv2
