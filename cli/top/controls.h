// What the keys do in `top`.
#pragma once

#include "cli/top/frame.h"

namespace cputally::cli {

class Controls {
 public:
  explicit Controls(TopView view) : view_(std::move(view)) {}

  // False for the key that quits.
  bool press(int key);

  // The part of `rows` that is scrolled into `room` lines.
  std::span<const TopRow> visible(std::span<const TopRow> rows, size_t room);

  // The keys, or the question being asked.
  FrameLine bottom_line(const Display& display) const;

  const TopView& view() const { return view_; }

 private:
  void type(std::string& text, int key);

  TopView view_;
  std::optional<std::string> typed_user_;
  size_t first_ = 0;
  size_t room_ = 1;
  size_t rows_ = 0;
};

}  // namespace cputally::cli
