// Runs a few system calls in a child process that the host daemon never notices: it raises no
// SIGCHLD, runs no atfork handler, and wait() does not see it.
#pragma once

#include <chrono>
#include <functional>

namespace cputally {

struct Errand {
  // Returns 0 or an errno. It shares the host's memory and may outlive the host, so it must not
  // allocate, and must own whatever it touches.
  std::function<int()> work;
  // Extra CLONE_ flags. Without CLONE_FILES the child closes the host's descriptors, so that one
  // stuck in the kernel holds no socket or pipe open.
  int clone_flags = 0;
  // After this the caller goes on, with ETIMEDOUT, and the child has a minute more.
  std::chrono::milliseconds patience{1000};
};

// Returns 0 or an errno.
int run_errand(Errand errand);

}  // namespace cputally
