#include "core/cpu_time.h"

#include <algorithm>

namespace cputally {
namespace {

using Wide = unsigned __int128;

CpuTime divide(Nanos total, Wide user, Wide system) {
  if (system == 0) return {total, {}};
  const auto whole = static_cast<Wide>(total.count());
  Wide product = 0;
  while (__builtin_mul_overflow(whole, system, &product)) {
    user >>= 1;
    system >>= 1;
  }
  const Nanos part(product / std::max<Wide>(user + system, 1));
  return {total - part, part};
}

}  // namespace

CpuTime split(const Reading& reading) {
  return divide(reading.total, reading.user_weight, reading.system_weight);
}

CpuTime stretch(const CpuTime& time, Nanos total) {
  return divide(total, time.user.count(), time.system.count());
}

CpuTime advance(const CpuTime& previous, const CpuTime& next) {
  const Nanos total = next.total();
  if (total <= previous.total()) return previous;
  const Nanos system = std::clamp(next.system, previous.system, total - previous.user);
  return {total - system, system};
}

}  // namespace cputally
