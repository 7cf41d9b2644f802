#include "report/values.h"

#include "core/text.h"

namespace cputally::report {
namespace {

constexpr uint64_t kMostSeconds = 10'000'000'000'000;

}  // namespace

std::optional<uint32_t> detail::parse_real_count(std::string_view text) {
  const bool kibi = text.ends_with('K');
  const auto value = parse_seconds(text.substr(0, text.size() - (kibi ? 1 : 0)));
  if (!value) return std::nullopt;
  return as_count(std::chrono::round<std::chrono::seconds>(*value * (kibi ? 1024 : 1)).count());
}

std::optional<Nanos> detail::parse_with_exponent(std::string_view text) {
  const auto real = parse_number<double>(text);
  if (!real || *real >= static_cast<double>(kMostSeconds)) return std::nullopt;
  return from_seconds(*real);
}

std::optional<Nanos> parse_duration(std::string_view text) {
  using namespace detail;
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

}  // namespace cputally::report
