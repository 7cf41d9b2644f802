#include "cli/top/controls.h"

#include <algorithm>

#include "cli/top/screen.h"

namespace cputally::cli {
namespace {

constexpr int kEscapeKey = 0x1b;
constexpr size_t kLongestLogin = 64;

template <class Choice>
void step_on(Choice& choice, size_t count) {
  choice = static_cast<Choice>((static_cast<size_t>(choice) + 1) % count);
}

}  // namespace

void Controls::type(std::string& text, int key) {
  if (key == Screen::erase) {
    if (!text.empty()) text.pop_back();
  } else if (key == '\n' || key == '\r') {
    const std::string name(trim(text));
    view_.user = name.empty() ? std::nullopt : std::optional(name);
    first_ = 0;
    typed_user_.reset();
  } else if (key == kEscapeKey) {
    typed_user_.reset();
  } else if (key >= ' ' && key < Screen::up && text.size() < kLongestLogin) {
    text += static_cast<char>(key);
  }
}

bool Controls::press(int key) {
  if (typed_user_) {
    type(*typed_user_, key);
    return true;
  }
  if (key == 's') step_on(view_.sort, kTopSortNames.size());
  if (key == 'g') step_on(view_.group, kTopGroupNames.size());
  if (key == 'r') view_.reverse = !view_.reverse;
  if (key == 'u') typed_user_ = "";
  if (key == 's' || key == 'g' || key == 'r' || key == Screen::home) first_ = 0;
  if (key == Screen::end) first_ = rows_;
  if (key == Screen::down || key == 'j') ++first_;
  if (key == Screen::up || key == 'k') first_ -= std::min<size_t>(first_, 1);
  if (key == Screen::page_down || key == ' ') first_ += room_;
  if (key == Screen::page_up) first_ -= std::min(first_, room_);
  return key != 'q' && key != 'Q';
}

std::span<const TopRow> Controls::visible(std::span<const TopRow> rows, size_t room) {
  rows_ = rows.size();
  room_ = std::min(room, rows_);
  first_ = std::min(first_, rows_ - room_);
  return rows.subspan(first_, room_);
}

FrameLine Controls::bottom_line(const Display& display) const {
  if (typed_user_) {
    return {{"User (empty for all): ", Ink::strong}, {printable(*typed_user_) + '_'}};
  }
  FrameLine line;
  const auto add_key = [&](const char* key, const auto&... meaning) {
    line.push_back({key, Ink::strong});
    line.push_back({concat(' ', meaning..., "  ")});
  };
  add_key("q", "quit");
  add_key("s", "sort:", kTopSortNames.at(static_cast<size_t>(view_.sort)));
  add_key("r", view_.reverse ? "reversed" : "reverse");
  add_key("g", "group:", kTopGroupNames.at(static_cast<size_t>(view_.group)));
  add_key("u", "user");
  if (room_ < rows_) {
    line.push_back({concat("rows ", first_ + 1, '-', first_ + room_, " of ", rows_)});
    return line;
  }
  const Display bare{.unicode = display.unicode};
  line.push_back({"  " + draw_bar({.user = 1}, 1, bare), Ink::user});
  line.push_back({" user "});
  line.push_back({draw_bar({.system = 1}, 1, bare), Ink::system});
  line.push_back({" system"});
  return line;
}

}  // namespace cputally::cli
