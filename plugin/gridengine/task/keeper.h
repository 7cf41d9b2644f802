// The shepherd's parent. sge_execd reads a task's usage when its own child exits, so being that
// child gives a moment, after the shepherd has written the usage, in which to correct it.
#pragma once

#include "plugin/gridengine/task/tally.h"

namespace cputally::gridengine {

// Runs the shepherd, passes every signal on, and ends as it did. Each step of the tally gets a
// process of its own and 1.5 seconds. For a task that is not measured, it becomes the shepherd.
[[noreturn]] void keep_shepherd(const char* path, char* const* arguments, const Tally& tally);

}  // namespace cputally::gridengine
