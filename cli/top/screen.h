// The terminal while `top` has it. Whatever ends the program, it is given back as it was.
#pragma once

#include <chrono>
#include <memory>

#include "cli/top/frame.h"

namespace cputally::cli {

class Screen {
 public:
  // Null if standard output is no terminal that can place its cursor.
  static std::unique_ptr<Screen> open();
  Screen(const Screen&) = delete;
  // If a signal asked for the end, the process then dies of it.
  ~Screen();

  // Keys other than characters.
  enum Key { up = 256, down, page_up, page_down, home, end, erase, redraw, closed, timed_out };

  // A character or a Key.
  int await_key(std::chrono::steady_clock::time_point deadline);

  Display display() const;
  size_t height() const;

  // `last` goes on the bottom line. What does not fit is cut off.
  void draw(const std::vector<FrameLine>& lines, const FrameLine& last);

 private:
  explicit Screen(const Display& display);

  Display display_;
  bool has_keyboard_;
};

}  // namespace cputally::cli
