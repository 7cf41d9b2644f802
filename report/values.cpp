#include "report/values.h"

#include <array>

#include "core/text.h"
#include "report/scan.h"

namespace cputally::report {
namespace {

constexpr uint64_t kMostSeconds = 10'000'000'000'000;

// Moves `at` over the digits there. The value wraps beyond 19 of them.
inline uint64_t take_digits(const char*& at, const char* end) {
  uint64_t value = 0;
  if (end - at >= 8 && std::endian::native == std::endian::little) {
    // Eight at once, as a date begins: pairs, then fours, then all.
    uint64_t eight = 0;
    std::memcpy(&eight, at, sizeof eight);
    eight ^= 0x3030303030303030;
    if (((eight | (eight + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) == 0) {
      eight = (eight * 10 + (eight >> 8)) & 0x00ff00ff00ff00ff;
      eight = (eight * 100 + (eight >> 16)) & 0x0000ffff0000ffff;
      value = (eight * 10000 + (eight >> 32)) & 0xffffffff;
      at += 8;
    }
  }
  for (; at != end && is_digit(*at); ++at) value = value * 10 + (*at - '0');
  return value;
}

// The nanoseconds of the fraction at `at`, if there is one.
inline uint64_t take_fraction(const char*& at, const char* end) {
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

inline Nanos nanos_of(uint64_t seconds, uint64_t fraction) {
  return Nanos(static_cast<__int128>(seconds) * 1'000'000'000 + fraction);
}

}  // namespace

std::optional<uint32_t> parse_count(std::string_view text) {
  std::optional<uint64_t> count = parse_digits(text);
  if (!count && !text.empty()) {
    const bool kibi = text.back() == 'K';
    if (const auto value = parse_seconds(text.substr(0, text.size() - (kibi ? 1 : 0)))) {
      count = std::chrono::round<std::chrono::seconds>(*value * (kibi ? 1024 : 1)).count();
    }
  }
  return count ? as_count(*count) : std::nullopt;
}

std::optional<Nanos> parse_seconds(std::string_view text) {
  const char* at = text.data();
  const char* end = at + text.size();
  const uint64_t seconds = take_digits(at, end);
  if (at == text.data() || at - text.data() > 13) return std::nullopt;
  const uint64_t fraction = take_fraction(at, end);
  if (at == end) return nanos_of(seconds, fraction);
  if (to_lower(*at) != 'e') return std::nullopt;
  const auto real = parse_number<double>(text);
  if (!real || *real >= static_cast<double>(kMostSeconds)) return std::nullopt;
  return from_seconds(*real);
}

std::optional<Nanos> parse_duration(std::string_view text) {
  const char* at = text.data();
  const char* end = at + text.size();
  uint64_t seconds = take_digits(at, end);
  if (at == end || (*at != ':' && *at != '-')) return parse_seconds(text);
  if (at == text.data() || at - text.data() > 10) return std::nullopt;
  // Appends the one or two digits after a separator, which count up to `base`.
  const auto append = [&](uint64_t base) {
    const char* first = ++at;
    const uint64_t part = take_digits(at, end);
    seconds = seconds * base + part;
    return at > first && at - first <= 2 && part < base;
  };
  const bool days = *at == '-';
  if (days && !append(24)) return std::nullopt;
  int colons = 0;
  for (; at != end && *at == ':'; ++colons) {
    if (colons == 2 || !append(60)) return std::nullopt;
  }
  const uint64_t fraction = take_fraction(at, end);
  if (at != end || (days && colons != 2) || seconds >= kMostSeconds) return std::nullopt;
  return nanos_of(seconds, fraction);
}

bool is_whole_duration(std::string_view text) {
  const size_t size = text.size();
  if (size < 7) return false;
  return (text[size - 6] == ':' && text[size - 3] == ':') ||
         (text[size - 7] == ':' && text[size - 4] == '.');
}

std::optional<Moment> parse_epoch(std::string_view text) {
  constexpr uint64_t kYear5000 = 95'617'584'000;
  const char* at = text.data();
  const char* end = at + text.size();
  const uint64_t count = take_digits(at, end);
  if (count == 0 || at - text.data() > 17) return std::nullopt;
  const uint64_t fraction = take_fraction(at, end);
  if (at != end) return std::nullopt;
  const uint64_t milliseconds = count < kYear5000          ? count * 1000 + fraction / 1'000'000
                                : count < kYear5000 * 1000 ? count
                                                           : count / 1000;
  return Moment(std::chrono::milliseconds(milliseconds));
}

}  // namespace cputally::report
