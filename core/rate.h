// CPU time per wall time, and its 1, 5 and 15 minute averages.
#pragma once

#include <array>
#include <chrono>
#include <optional>

#include "core/cpu_time.h"

namespace cputally {

// How many cores were busy on average. Unknown if no time passed, or if the counter fell.
std::optional<double> cores_used(Nanos used, std::chrono::nanoseconds elapsed);

// The latest rate and its exponentially weighted averages, like the kernel's load average but for
// intervals of any length. They start from the first rate and not from zero: nothing is known of
// the time before it.
class Load {
 public:
  static constexpr std::array<std::chrono::minutes, 3> kPeriods{
      std::chrono::minutes(1), std::chrono::minutes(5), std::chrono::minutes(15)};

  // An interval whose use is unknown has no rate, and leaves the averages as they were.
  void observe(std::optional<Nanos> used, std::chrono::nanoseconds elapsed);

  // All in cores.
  std::optional<double> latest() const { return latest_; }
  std::optional<double> average(size_t period) const;  // an index into kPeriods

 private:
  struct Average {
    double cores = 0;
    double weight = 0;  // of the time observed; tends to 1
  };

  std::optional<double> latest_;
  std::array<Average, kPeriods.size()> averages_;
};

}  // namespace cputally
