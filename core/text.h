// Small operations on text that do not depend on the locale.
#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace cputally {

namespace detail {
inline void append(std::string& out, std::string_view part) { out += part; }
inline void append(std::string& out, char part) { out += part; }
void append(std::string& out, std::integral auto part) { out += std::to_string(part); }
}  // namespace detail

// Joins strings, characters and integers.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string out;
  (detail::append(out, parts), ...);
  return out;
}

// The number that `text` spells, with nothing before or after it.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

// Removes and returns the text before the first `separator`, or all of it.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const size_t at = text.find(separator);
  const std::string_view head = text.substr(0, at);
  text.remove_prefix(at == std::string_view::npos ? text.size() : at + 1);
  return head;
}

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// `text` with control characters and bytes that are not UTF-8 spelled as \xNN, so that it stays
// on one line of a log and cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace cputally
