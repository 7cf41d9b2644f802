// Runs a few system calls in a child process that the host daemon never notices: it raises no
// SIGCHLD, runs no atfork handler, and wait() does not see it.
#pragma once

#include <chrono>
#include <functional>

namespace cputally {

struct Errand {
  // Returns 0 or an errno. The host's other threads may hold locks, so it must not allocate.
  std::function<int()> work;
  // Extra CLONE_ flags. Without CLONE_FILES the child closes the host's descriptors, so that one
  // stuck in the kernel holds no socket or pipe open.
  unsigned long clone_flags = 0;
  // After this the caller goes on, with ETIMEDOUT, and the child has a minute more.
  std::chrono::milliseconds patience{1000};
};

// Returns 0 or an errno.
int run_errand(const Errand& errand);

}  // namespace cputally
