// The shepherd's parent. sge_execd reads a task's usage when its own child exits, so being that
// child gives a moment, after the shepherd has written the usage, in which to correct it.
#pragma once

#include <sys/types.h>

#include <functional>

namespace cputally::gridengine {

// Runs the shepherd, passes every signal on, and ends as it did. Before that, `afterwards` gets a
// process of its own and 1.5 seconds, while the dead shepherd still shows in /proc.
[[noreturn]] void keep_shepherd(const char* path, char* const* arguments,
                                const std::function<void(pid_t shepherd)>& afterwards);

}  // namespace cputally::gridengine
