// Waiting no longer than until a given moment.
#pragma once

#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <chrono>

namespace cputally {

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline after(Deadline::duration time) { return std::chrono::steady_clock::now() + time; }

inline bool has_passed(Deadline deadline) { return std::chrono::steady_clock::now() > deadline; }

// False if the deadline comes before any of poll's `events`.
inline bool await_descriptor(int descriptor, short events, Deadline deadline) {
  using std::chrono::milliseconds;
  pollfd wanted{.fd = descriptor, .events = events};
  int ready = 0;
  do {
    const auto left = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
    ready = ::poll(&wanted, 1, static_cast<int>(std::max(left, milliseconds()).count()));
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

}  // namespace cputally
