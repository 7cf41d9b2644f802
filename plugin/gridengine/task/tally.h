// The two ends of a task's life: a job, an array task, or one task of a parallel job. Each logs its
// own faults.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace cputally::gridengine {

// Puts the process that is to start the shepherd in a cgroup. False if the task is not measured.
bool begin_task(const std::optional<std::string>& config, pid_t keeper);

// Puts the final figure in the usage that sge_execd is about to read.
void end_task(const std::optional<std::string>& config, pid_t keeper, pid_t dead_shepherd);

}  // namespace cputally::gridengine
