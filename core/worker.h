// A thread that does work on behalf of a caller who will wait only so long.
#pragma once

#include <pthread.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "core/result.h"

namespace cputally {

// The thread starts with the first work, takes no signal, and ends with this object.
class Worker {
 public:
  Worker();
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // Fails if `work` throws, or overruns (ETIMEDOUT). Work that overruns is left to go on, so it
  // must own whatever it touches, and all later work fails at once.
  Status run(std::function<void()> work, std::chrono::milliseconds patience);

 private:
  struct Desk;

  Status start();

  std::unique_ptr<Desk> desk_;  // none once work has overrun
  std::optional<pthread_t> thread_;
};

}  // namespace cputally
