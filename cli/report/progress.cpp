#include "cli/report/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace cputally::cli {

Progress::Progress(uint64_t size)
    : terminal_(::isatty(STDERR_FILENO) != 0),
      size_(size),
      next_(std::chrono::steady_clock::now() + std::chrono::seconds(1)) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void Progress::advance(uint64_t bytes) {
  if (!terminal_) return;
  done_ += bytes;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  shown_ = true;
  if (size_ == 0) return fmt::print(stderr, "\rReading: {} MB", done_ / 1'000'000);
  constexpr uint64_t kWidth = 30;
  const uint64_t percent = std::min<uint64_t>(done_ * 100 / size_, 100);
  fmt::print(stderr, "\rReading [{:<{}}] {:3}% of {} MB", std::string(percent * kWidth / 100, '#'),
             kWidth, percent, size_ / 1'000'000);
}

}  // namespace cputally::cli
