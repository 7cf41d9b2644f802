#include "core/counter.h"

namespace cputally {
namespace {

// Weights are subtracted before they divide the total: the ratio of a long past says nothing
// about a short run.
CpuTime since(const Reading& baseline, const Reading& now) {
  const auto gain = [](uint64_t from, uint64_t to) { return to > from ? to - from : 0; };
  return split({now.total - baseline.total, gain(baseline.user_weight, now.user_weight),
                gain(baseline.system_weight, now.system_weight)});
}

}  // namespace

void Counter::observe(const Reading& reading) {
  if (reading.total < last.total) {
    was_reset = true;
    carried = used;
    baseline = {};
  }
  last = reading;
  used = advance(used, settled());
}

CpuTime Counter::settled() const { return carried + since(baseline, last); }

}  // namespace cputally
