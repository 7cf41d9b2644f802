// Walks over JSON a line at a time and builds nothing. A general parser takes several times as
// long as all the rest of a report.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "report/scan.h"

namespace cputally::report {

class JsonMembers {
 public:
  // Calls `member(key, value)` for each member that is no object or array, with strings decoded
  // and null empty, and `closed()` at the end of each outermost object. Returns false if the line
  // is not JSON. The text lasts until the next call.
  template <class Member, class Closed>
  bool feed(std::string_view line, Member member, Closed closed) {
    if (!decoded_.empty()) decoded_.clear();
    const char* at = line.data();
    const char* end = at + line.size();
    std::string_view key;
    std::string_view value;
    while (skip_blanks(at, end)) {
      const char c = *at;
      if (c == ',' || c == '[' || c == ']') {
        ++at;
      } else if (c == '{' || c == '}') {
        ++at;
        depth_ += c == '{' ? 1 : -1;
        if (depth_ < 0 || depth_ > kDeepest) return false;
        if (c == '}' && depth_ == 0) closed();
      } else if (depth_ == 0 || !take_scalar(at, end, key)) {
        return false;
      } else if (skip_blanks(at, end) && *at == ':') {
        if (!skip_blanks(++at, end) || *at == '{' || *at == '[') continue;
        if (!take_scalar(at, end, value)) return false;
        if (skip_blanks(at, end) && *at != ',' && *at != '}') return false;
        member(key, value);
      }
    }
    return true;
  }

  // As `feed`, for a line that must be one whole object.
  template <class Member>
  bool read_object(std::string_view line, Member member) {
    reset();
    int objects = 0;
    return feed(line, member, [&] { ++objects; }) && objects == 1 && depth_ == 0;
  }

  // How many objects are open.
  int depth() const { return depth_; }
  void reset() { depth_ = 0; }

 private:
  static constexpr int kDeepest = 64;

  static bool skip_blanks(const char*& at, const char* end) {
    while (at != end && static_cast<unsigned char>(*at) <= ' ') ++at;
    return at != end;
  }

  [[gnu::always_inline]] bool take_scalar(const char*& at, const char* end,
                                          std::string_view& value) {
    const char* first = at;
    if (*at != '"') {
      while (at != end && (is_word_character(*at) || *at == '.' || *at == '-' || *at == '+')) ++at;
      value = {first, at};
      if (value == "null") value = {};
      return at != first;
    }
    for (++at; end - at >= 16; at += 16) {
      if (const uint64_t bits = matches_in_16(at, '"') | matches_in_16(at, '\\'); bits != 0) {
        at += std::countr_zero(bits);
        break;
      }
    }
    bool escaped = false;
    for (; at != end && *at != '"'; ++at) {
      if (*at != '\\') continue;
      escaped = true;
      if (++at == end) break;
    }
    if (at == end) return false;
    ++at;
    value = escaped ? decode({first, at}) : std::string_view(first + 1, at - 1);
    return true;
  }

  std::string_view decode(std::string_view quoted);

  int depth_ = 0;
  std::deque<std::string> decoded_;
};

// Whether `line` has the member `quoted_key`.
inline bool has_member(std::string_view line, std::string_view quoted_key) {
  const size_t at = line.find(quoted_key);
  return at != std::string_view::npos &&
         unpadded(line.substr(at + quoted_key.size())).starts_with(':');
}

}  // namespace cputally::report
