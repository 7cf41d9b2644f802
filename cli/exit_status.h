#pragma once

#include "core/result.h"

namespace cputally::cli {

constexpr int kDone = 0;
constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

// An Error::code that is no errno.
constexpr int kUsageError = -1;

template <class... Parts>
Failure wrong_usage(const Parts&... parts) {
  return Failure(Error{concat(parts...), kUsageError});
}

}  // namespace cputally::cli
