// The job that cputally run is part of.
#pragma once

#include "node/job.h"

namespace cputally::cli {

// Counted from the moment it was found.
class SurroundingJob {
 public:
  static std::optional<SurroundingJob> find(Cgroups& cgroups);

  const JobGroup& group() const { return group_; }
  std::optional<CpuTime> used_since();

 private:
  JobGroup group_;
  std::unique_ptr<Meter> meter_;
  Counter counter_;
};

}  // namespace cputally::cli
