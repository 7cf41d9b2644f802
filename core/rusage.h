#pragma once

#include <sys/resource.h>

#include "core/cpu_time.h"

namespace cputally {

inline CpuTime cpu_time_of(const rusage& usage) {
  const auto nanos = [](timeval time) -> Nanos {
    return Nanos(std::chrono::seconds(time.tv_sec)) + std::chrono::microseconds(time.tv_usec);
  };
  return {nanos(usage.ru_utime), nanos(usage.ru_stime)};
}

}  // namespace cputally
