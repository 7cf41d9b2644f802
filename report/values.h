// Numbers and durations as schedulers spell them, read without loss.
#pragma once

#include <optional>
#include <string_view>

#include "report/record.h"

namespace cputally::report {

// Digits only.
constexpr std::optional<uint64_t> parse_digits(std::string_view text) {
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
std::optional<uint32_t> parse_count(std::string_view text);

// "12", "0.25" or "1.5E+03". Never negative, and below 10^13 so that no sum can overflow.
std::optional<Nanos> parse_seconds(std::string_view text);

// Seconds as above, "MM:SS", "HH:MM:SS" or "D-HH:MM:SS", with or without a fraction.
std::optional<Nanos> parse_duration(std::string_view text);

// Whether `text` ends as "H:MM:SS" or "M:SS.mmm" do, so that it has not been cut short.
bool is_whole_duration(std::string_view text);

// Seconds, milliseconds or microseconds since 1970, told apart by size. Zero is no time at all.
std::optional<Moment> parse_epoch(std::string_view text);

}  // namespace cputally::report
