#include "cli/report/order.h"

#include <cmath>

#include "report/scan.h"

namespace cputally::cli {
namespace {

std::optional<double> measure_of(const report::Totals& totals, Measure measure) {
  const auto seconds = [](std::optional<Nanos> time) {
    return time ? std::optional(to_seconds(*time)) : std::nullopt;
  };
  switch (measure) {
    case Measure::user:
      return seconds(totals.user());
    case Measure::system:
      return seconds(totals.system());
    case Measure::unsplit:
      return seconds(totals.unsplit());
    case Measure::jobs:
      return static_cast<double>(totals.jobs);
    case Measure::system_share:
      return totals.system_share();
    case Measure::core_hours:
      return seconds(totals.allocated());
    case Measure::efficiency:
      return totals.efficiency();
    default:
      return seconds(totals.total());
  }
}

// Job 9 before job 10, and n2 before n10.
bool naturally_before(std::string_view a, std::string_view b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  const auto digits_a = std::find_if_not(in_a, a.end(), report::is_digit) - in_a;
  const auto digits_b = std::find_if_not(in_b, b.end(), report::is_digit) - in_b;
  const bool in_number =
      (in_a != a.begin() && report::is_digit(in_a[-1])) || (digits_a > 0 && digits_b > 0);
  return in_number && digits_a != digits_b ? digits_a < digits_b : a < b;
}

}  // namespace

std::vector<const report::Row*> ordered_rows(const report::Tally& tally, Measure by, bool reverse,
                                             size_t top) {
  using Entry = std::pair<double, const report::Row*>;
  std::vector<Entry> entries;
  entries.reserve(tally.rows().size());
  for (const report::Row& row : tally.rows()) {
    const auto value = by == Measure::key ? 0 : measure_of(row.totals, by);
    entries.emplace_back(!value ? HUGE_VAL : reverse ? *value : -*value, &row);
  }
  const bool keys_reversed = reverse && by == Measure::key;
  const auto before = [&](const Entry& a, const Entry& b) {
    if (a.first != b.first) return a.first < b.first;
    for (size_t i = 0; i < tally.keys().size(); ++i) {
      const std::string_view x = a.second->value(i);
      const std::string_view y = b.second->value(i);
      if (x == y) continue;
      if (x.empty() || y.empty()) return y.empty();
      return naturally_before(x, y) != keys_reversed;
    }
    return a.second->key < b.second->key;
  };
  if (top < entries.size()) {
    std::ranges::nth_element(entries, entries.begin() + static_cast<ptrdiff_t>(top), before);
    entries.resize(top);
  }
  std::ranges::sort(entries, before);
  std::vector<const report::Row*> rows;
  rows.reserve(entries.size());
  for (const Entry& entry : entries) rows.push_back(entry.second);
  return rows;
}

}  // namespace cputally::cli
