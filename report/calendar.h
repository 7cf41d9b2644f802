// Dates in the local time zone.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "report/record.h"

namespace cputally::report {

// Remembers each day's offset from UTC: asking the C library costs more than reading a record.
class Calendar {
 public:
  // "2026-01-31", then perhaps "T09:30" or " 09:30", seconds, a fraction, and "Z" or "+01:00".
  std::optional<Moment> parse_iso(std::string_view text);
  // "01/31/2026 09:30:00", as PBS and Univa write it, with or without a fraction.
  std::optional<Moment> parse_month_first(std::string_view text);
  // "Sat Jan 31 09:30:00 2026".
  std::optional<Moment> parse_ctime(std::string_view text);

  // "2026-01-31", valid until the next call.
  std::string_view day_of(Moment moment);
  // "2026-01-31T09:30:00".
  std::string spell(Moment moment);

 private:
  struct Day {
    std::optional<std::chrono::sys_days> day;
    std::optional<std::chrono::seconds> offset;  // none on a day when it changes
  };

  std::chrono::seconds offset_at(Moment moment);
  std::optional<Moment> at_time(std::chrono::year_month_day date, std::string_view time);

  std::array<Day, 512> days_{};
  std::optional<std::chrono::sys_days> spelled_day_;
  std::array<char, 10> spelled_{};
};

}  // namespace cputally::report
