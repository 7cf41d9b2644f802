// A thread that does work on behalf of a caller who will wait only so long.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <thread>

#include "core/result.h"

namespace cputally::slurm {

// Nothing in Slurm times out a hook. And under SlurmdParameters=contain_spank some hooks run in a
// process that shares slurmstepd's memory but not its descriptors, whereas this thread has both.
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
  std::shared_ptr<Desk> desk_;
  std::thread thread_;
  bool is_stuck_ = false;
};

}  // namespace cputally::slurm
