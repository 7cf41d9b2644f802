// The life of a task: a job, an array task, or one task of a parallel job. Each step logs its own
// faults, and needs nothing that another left in memory.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>

namespace cputally::gridengine {

class Tally {
 public:
  Tally(pid_t keeper, std::optional<std::string> config)
      : keeper_(keeper), config_(std::move(config)) {}

  // Puts the shepherd, which has not yet started, in a cgroup. False if the task is not measured.
  bool begin(pid_t shepherd) const;

  // Only samples show that a counter was reset, and only v1's can be.
  static bool needs_samples(pid_t shepherd);
  void sample() const;

  // Puts the final figure in the usage that sge_execd is about to read.
  void end(pid_t dead_shepherd) const;

 private:
  pid_t keeper_;
  std::optional<std::string> config_;
};

}  // namespace cputally::gridengine
