// A bar on standard error, if that is a terminal, once reading has taken a second.
#pragma once

#include <chrono>
#include <cstdint>

namespace cputally::cli {

class Progress {
 public:
  // `size` is 0 if it is not known.
  explicit Progress(uint64_t size);
  Progress(const Progress&) = delete;
  ~Progress();

  void advance(uint64_t bytes);

 private:
  bool terminal_;
  bool shown_ = false;
  uint64_t size_;
  uint64_t done_ = 0;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace cputally::cli
