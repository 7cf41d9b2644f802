// GoogleTest cannot print 128-bit durations by itself.
#pragma once

#include <gmock/gmock.h>

#include <ostream>

#include "core/cpu_time.h"
#include "core/result.h"

namespace cputally {

inline void PrintTo(const CpuTime& time, std::ostream* out) {
  *out << to_seconds(time.user) << " s user + " << to_seconds(time.system) << " s system";
}

namespace test {

// The error's message, or "" for success: failures then show why.
template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "" : result.error().message;
}

}  // namespace test
}  // namespace cputally
