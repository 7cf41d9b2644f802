// What one run of `metrics` hands to the next. Prometheus takes any fall of a counter for a restart
// from zero, and a split or a difference that is worked out afresh can fall a little.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "node/load.h"

namespace cputally::cli {

class MetricsMemory {
 public:
  // From a file that may hold the lines of an earlier `encode`. Another boot's are ignored.
  MetricsMemory(std::string_view text, std::string boot_id);

  // The value to publish for the job with that identity.
  CpuTime job_time(uint64_t identity, const CpuTime& now);

  // The same for non-job time. It stands still over an interval in which the jobs' time was
  // unknown, or left with a cgroup that was removed.
  std::optional<Nanos> non_job_time(const NodeUse& now);

  // What was asked of it in this run, as Prometheus comments.
  std::string encode() const;

 private:
  struct NonJob {
    Nanos published{};
    Nanos machine{};
    Nanos jobs{};      // negative for unknown
    Nanos discount{};  // of machine minus jobs, what is not known to be other work
  };

  std::string boot_id_;
  std::unordered_map<uint64_t, CpuTime> earlier_jobs_;
  std::string job_lines_;
  std::optional<NonJob> non_job_;
};

}  // namespace cputally::cli
