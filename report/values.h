// Numbers and durations as schedulers spell them, read without loss.
#pragma once

#include <optional>
#include <string_view>

#include "report/record.h"
#include "report/scan.h"

namespace cputally::report {

// The usual spellings are inline: an optional that is returned through memory stalls the processor
// for longer than its number takes to parse.
namespace detail {

// Moves `at` over the digits there. The value wraps beyond 19 of them.
[[gnu::always_inline]] inline uint64_t take_digits(const char*& at, const char* end) {
  uint64_t value = 0;
  if (end - at >= 8 && std::endian::native == std::endian::little) {
    // Up to eight at once, with no branch on how many: pairs, then fours, then all.
    uint64_t eight = 0;
    std::memcpy(&eight, at, sizeof eight);
    eight ^= 0x3030303030303030;
    const int count =
        std::countr_zero((eight | (eight + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) / 8;
    if (count == 0) return 0;
    eight <<= 64 - 8 * count;
    eight = (eight * 10 + (eight >> 8)) & 0x00ff00ff00ff00ff;
    eight = (eight * 100 + (eight >> 16)) & 0x0000ffff0000ffff;
    value = (eight * 10000 + (eight >> 32)) & 0xffffffff;
    at += count;
  }
  for (; at != end && is_digit(*at); ++at) value = value * 10 + (*at - '0');
  return value;
}

// The nanoseconds of the fraction at `at`, if there is one.
[[gnu::always_inline]] inline uint64_t take_fraction(const char*& at, const char* end) {
  static constexpr std::array<uint32_t, 10> kScale{
      0, 100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1'000, 100, 10, 1};
  if (at == end || *at != '.') return 0;
  const char* first = ++at;
  const uint64_t digits = take_digits(at, end - at > 9 ? at + 9 : end);
  const uint64_t nanos = digits * kScale[at - first];
  const bool round_up = at != end && *at >= '5' && *at <= '9';
  take_digits(at, end);
  return nanos + (round_up ? 1 : 0);
}

[[gnu::always_inline]] inline Nanos nanos_of(uint64_t seconds, uint64_t fraction) {
  return Nanos(static_cast<__int128>(seconds) * 1'000'000'000 + fraction);
}

std::optional<uint32_t> parse_real_count(std::string_view text);
std::optional<Nanos> parse_with_exponent(std::string_view text);

}  // namespace detail

// As `to = from`, which for a value just computed goes through memory and stalls likewise.
template <class Value>
[[gnu::always_inline]] inline void store(std::optional<Value>& to,
                                         const std::optional<Value>& from) {
  to.reset();
  if (from) to.emplace(*from);
}

// Digits only.
[[gnu::always_inline]] constexpr std::optional<uint64_t> parse_digits(std::string_view text) {
  if (text.empty() || text.size() > 18) return std::nullopt;
  uint64_t value = 0;
  for (const char c : text) {
    const auto digit = static_cast<unsigned char>(c - '0');
    if (digit > 9) return std::nullopt;
    value = value * 10 + digit;
  }
  return value;
}

// A count of cores, nodes or runs, if it is small enough to multiply a time by.
constexpr std::optional<uint32_t> as_count(uint64_t count) {
  if (count > 100'000'000) return std::nullopt;
  return static_cast<uint32_t>(count);
}

// "8", "8.0", or Slurm's "2K" and "1.50K".
[[gnu::always_inline]] inline std::optional<uint32_t> parse_count(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto count = parse_digits(text);
  return count ? as_count(*count) : detail::parse_real_count(text);
}

// "12", "0.25" or "1.5E+03". Never negative, and below 10^13 so that no sum can overflow.
// This form writes in place, and returns false if there is text but it is no such number.
[[gnu::always_inline]] inline bool read_seconds(std::string_view text, std::optional<Nanos>& time) {
  const char* at = text.data();
  const char* end = at + text.size();
  const uint64_t seconds = detail::take_digits(at, end);
  if (at == text.data() || at - text.data() > 13) {
    time.reset();
    return text.empty();
  }
  const uint64_t fraction = detail::take_fraction(at, end);
  if (at == end) {
    time.emplace(detail::nanos_of(seconds, fraction));
    return true;
  }
  time = detail::parse_with_exponent(text);
  return time.has_value();
}

inline std::optional<Nanos> parse_seconds(std::string_view text) {
  std::optional<Nanos> time;
  read_seconds(text, time);
  return time;
}

// Seconds as above, "MM:SS", "HH:MM:SS" or "D-HH:MM:SS", with or without a fraction.
std::optional<Nanos> parse_duration(std::string_view text);

// Whether `text` ends as "H:MM:SS" or "M:SS.mmm" do, so that it has not been cut short.
bool is_whole_duration(std::string_view text);

// Seconds, milliseconds or microseconds since 1970, told apart by size. Zero is no time at all.
[[gnu::always_inline]] inline std::optional<Moment> parse_epoch(std::string_view text) {
  constexpr uint64_t kYear5000 = 95'617'584'000;
  const char* at = text.data();
  const char* end = at + text.size();
  const uint64_t count = detail::take_digits(at, end);
  if (count == 0 || at - text.data() > 17) return std::nullopt;
  const uint64_t fraction = detail::take_fraction(at, end);
  if (at != end) return std::nullopt;
  const uint64_t milliseconds = count < kYear5000          ? count * 1000 + fraction / 1'000'000
                                : count < kYear5000 * 1000 ? count
                                                           : count / 1000;
  return Moment(std::chrono::milliseconds(milliseconds));
}

}  // namespace cputally::report
