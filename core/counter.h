// Turns the successive readings of one cgroup into the time that one run has used.
#pragma once

#include "core/cpu_time.h"

namespace cputally {

struct Counter {
  Reading baseline;  // what a reused cgroup held before the run
  Reading last;      // the latest reading, to notice a reset
  CpuTime carried;   // used before the latest reset
  CpuTime used;      // so far; neither part ever falls
  bool was_reset = false;

  static Counter starting_at(const Reading& reading) {
    return {.baseline = reading, .last = reading};
  }

  void observe(const Reading& reading);

  // `used`, divided afresh by the latest reading alone. A clamped running value keeps the error of
  // every skewed reading on the way; this one does not.
  CpuTime settled() const;
};

}  // namespace cputally
