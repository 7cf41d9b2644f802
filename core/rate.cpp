#include "core/rate.h"

#include <cmath>

namespace cputally {

std::optional<double> cores_used(Nanos used, std::chrono::nanoseconds elapsed) {
  if (elapsed.count() <= 0 || used.count() < 0) return std::nullopt;
  return to_seconds(used) / to_seconds(elapsed);
}

void Load::observe(std::optional<Nanos> used, std::chrono::nanoseconds elapsed) {
  latest_ = used ? cores_used(*used, elapsed) : std::nullopt;
  if (!latest_) return;
  for (size_t i = 0; i < kPeriods.size(); ++i) {
    Average& average = averages_[i];
    const double share = -std::expm1(-to_seconds(elapsed) / to_seconds(kPeriods[i]));
    average.weight += share * (1 - average.weight);
    average.cores += share / average.weight * (*latest_ - average.cores);
  }
}

std::optional<double> Load::average(size_t period) const {
  const Average& average = averages_.at(period);
  return average.weight > 0 ? std::optional(average.cores) : std::nullopt;
}

}  // namespace cputally
