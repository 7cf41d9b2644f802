// Errors are values.
#pragma once

#include <cerrno>
#include <string>
#include <system_error>
#include <tl/expected.hpp>

#include "core/text.h"

namespace cputally {

struct Error {
  std::string message;  // names the thing, the cause and, where there is one, the next step
  int code = 0;         // errno, if a system call failed
};

template <class T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;
using Failure = tl::unexpected<Error>;

template <class... Parts>
Failure fail(const Parts&... parts) {
  return Failure(Error{concat(parts...)});
}

// "PARTS: text of CODE".
template <class... Parts>
Failure fail_with(int code, const Parts&... parts) {
  return Failure(Error{concat(parts..., ": ", std::generic_category().message(code)), code});
}

template <class... Parts>
Failure fail_errno(const Parts&... parts) {
  return fail_with(errno, parts...);
}

// Hands a failed result's error on to the caller.
template <class T>
Failure pass(const Result<T>& failed) {
  return Failure(failed.error());
}

}  // namespace cputally
