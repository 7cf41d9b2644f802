#include "core/host_pattern.h"

#include <algorithm>
#include <cstdint>

namespace cputally {
namespace {

constexpr size_t kLongestName = 255;
constexpr size_t kMostDigits = 18;

struct NumberRange {
  uint64_t first;
  uint64_t last;
  size_t width;  // [01-16] takes in 07 but not 7
};

std::optional<std::vector<NumberRange>> parse_ranges(std::string_view list) {
  std::vector<NumberRange> ranges;
  do {
    std::string_view item = trim(take_until(list, ','));
    const bool single = item.find('-') == std::string_view::npos;
    const std::string_view low = take_until(item, '-');
    const auto first = parse_number<uint64_t>(low);
    const auto last = single ? first : parse_number<uint64_t>(item);
    if (!first || !last || *last < *first) return std::nullopt;
    ranges.push_back({*first, *last, low.size()});
  } while (!list.empty());
  return ranges;
}

bool in_ranges(const std::vector<NumberRange>& ranges, std::string_view digits) {
  const auto number = parse_number<uint64_t>(digits);
  return number && std::ranges::any_of(ranges, [&](const NumberRange& range) {
           const size_t width = std::max(range.width, std::to_string(*number).size());
           return *number >= range.first && *number <= range.last && digits.size() == width;
         });
}

}  // namespace

Result<std::vector<std::string>> parse_host_patterns(std::string_view text) {
  std::vector<std::string> patterns(1);
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == ',' || c == ';' || c == ' ' || c == '\t' || c == '\n') {
      patterns.emplace_back();
      continue;
    }
    const size_t end = c == '[' ? text.find(']', at) : at;
    if (c == ']' || end == std::string_view::npos ||
        (c == '[' && !parse_ranges(text.substr(at + 1, end - at - 1)))) {
      return fail("brackets hold numbers and ranges, as in node[01-16,20]");
    }
    patterns.back() += lower_case(text.substr(at, end - at + 1));
    if (patterns.back().size() > 4 * kLongestName) return fail("a name is too long");
    at = end;
  }
  std::erase(patterns, "");
  return patterns;
}

bool host_matches(std::string_view pattern, std::string_view host) {
  const std::string name = lower_case(host.substr(0, kLongestName));
  // reached[i]: the pattern so far can spell the name's first i characters.
  std::vector<bool> reached(name.size() + 1);
  reached[0] = true;
  while (!pattern.empty() && std::count(reached.begin(), reached.end(), true) > 0) {
    const char c = pattern.front();
    pattern.remove_prefix(1);
    const auto ranges = c == '[' ? parse_ranges(take_until(pattern, ']')) : std::nullopt;
    std::vector<bool> next(reached.size());
    for (size_t i = 0; i <= name.size(); ++i) {
      if (c == '*') next[i] = reached[i] || (i > 0 && next[i - 1]);
      if (c == '*' || !reached[i] || i == name.size()) continue;
      if (!ranges && (c == '?' || c == name[i])) next[i + 1] = true;
      for (size_t n = 1; ranges && n <= kMostDigits && i + n <= name.size(); ++n) {
        if (in_ranges(*ranges, std::string_view(name).substr(i, n))) next[i + n] = true;
      }
    }
    reached = std::move(next);
  }
  return reached.back();
}

}  // namespace cputally
