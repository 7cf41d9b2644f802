#include "cli/format.h"

#include <fmt/format.h>

namespace cputally::cli {

std::string human_duration(std::optional<Nanos> time) {
  if (!time) return "-";
  const double exact = to_seconds(*time);
  if (exact < 9.9995) return fmt::format("{:.3f}s", exact);
  if (exact < 59.95) return fmt::format("{:.1f}s", exact);
  const auto seconds = static_cast<int64_t>((time->count() + 500'000'000) / 1'000'000'000);
  const int64_t minutes = seconds / 60;
  const int64_t hours = minutes / 60;
  const int64_t days = hours / 24;
  if (hours == 0) return fmt::format("{}m{:02}s", minutes, seconds % 60);
  if (days == 0) return fmt::format("{}h{:02}m", hours, minutes % 60);
  if (days < 365) return fmt::format("{}d{:02}h", days, hours % 24);
  if (days < 365'000) return fmt::format("{}y{:03}d", days / 365, days % 365);
  return fmt::format("{}y", days / 365);
}

}  // namespace cputally::cli
