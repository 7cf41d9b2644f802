// What /proc knows of the time that a tree of processes has used. Always a lower bound: it counts
// in ticks, and a child that nobody waited for leaves no trace.
#pragma once

#include <sys/types.h>

#include <optional>

#include "core/cpu_time.h"

namespace cputally {

// Of that process alone. Its total, unlike the others here, is exact.
std::optional<CpuTime> time_of_process(pid_t pid);

// The time of the living descendants of `root` but `except`, and of all that they have waited for.
CpuTime time_of_descendants(pid_t root, pid_t except = 0);

}  // namespace cputally
