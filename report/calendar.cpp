#include "report/calendar.h"

#include <ctime>

#include "core/text.h"
#include "report/scan.h"
#include "report/values.h"

namespace cputally::report {
namespace {

namespace chrono = std::chrono;

chrono::seconds ask_offset(chrono::sys_seconds moment) {
  const time_t seconds = moment.time_since_epoch().count();
  tm local{};
  ::localtime_r(&seconds, &local);
  return chrono::seconds(local.tm_gmtoff);
}

// The two digits at `at`, or more than any field of a date can be.
constexpr unsigned two_digits(std::string_view text, size_t at) {
  if (at + 2 > text.size() || !is_digit(text[at]) || !is_digit(text[at + 1])) return 200;
  return (text[at] - '0') * 10U + (text[at + 1] - '0');
}

constexpr chrono::year_month_day date_of(std::string_view year, unsigned month, unsigned day) {
  const auto number = year.size() == 4 ? parse_digits(year) : std::nullopt;
  if (!number || *number < 1900) month = 0;
  return {chrono::year(static_cast<int>(number.value_or(0))), chrono::month(month),
          chrono::day(day)};
}

void write_digits(char* end, int count, int64_t value) {
  for (; count > 0; --count, value /= 10) *--end = static_cast<char>('0' + value % 10);
}

}  // namespace

chrono::seconds Calendar::offset_at(Moment moment) {
  const auto day = chrono::floor<chrono::days>(moment);
  Day& known = days_[static_cast<size_t>(day.time_since_epoch().count()) % days_.size()];
  if (known.day != day) {
    known = {day, ask_offset(day)};
    if (ask_offset(day + chrono::days(1)) != known.offset) known.offset.reset();
  }
  return known.offset ? *known.offset : ask_offset(chrono::floor<chrono::seconds>(moment));
}

std::optional<Moment> Calendar::at_time(chrono::year_month_day date, std::string_view time) {
  if (!date.ok()) return std::nullopt;
  Moment clock = chrono::sys_days(date);
  if (!time.empty()) {
    const bool with_seconds = time.size() > 5 && time[5] == ':';
    const unsigned hours = two_digits(time, 0);
    const unsigned minutes = two_digits(time, 3);
    const unsigned seconds = with_seconds ? two_digits(time, 6) : 0;
    if (hours > 23 || minutes > 59 || seconds > 60 || time[2] != ':') return std::nullopt;
    clock += chrono::seconds((hours * 60 + minutes) * 60 + seconds);
    time.remove_prefix(with_seconds ? 8 : 5);
  }
  if (time.starts_with('.')) {
    time.remove_prefix(1);
    for (int scale = 100; !time.empty() && is_digit(time[0]); scale /= 10) {
      clock += chrono::milliseconds((time[0] - '0') * scale);
      time.remove_prefix(1);
    }
  }
  if (time.empty()) return clock - offset_at(clock - offset_at(clock));
  if (time == "Z") return clock;
  if ((time[0] != '+' && time[0] != '-') || time.size() < 5 || time.size() > 6) return std::nullopt;
  const unsigned hours = two_digits(time, 1);
  const unsigned minutes = two_digits(time, time.size() - 2);
  if (hours > 23 || minutes > 59) return std::nullopt;
  const chrono::minutes offset(hours * 60 + minutes);
  return time[0] == '+' ? clock - offset : clock + offset;
}

std::optional<Moment> Calendar::parse_iso(std::string_view text) {
  if (text.size() < 10 || (text[4] != '-' && text[4] != '/') || text[7] != text[4]) return {};
  if (text.size() > 10 && text[10] != 'T' && text[10] != ' ') return {};
  return at_time(date_of(text.substr(0, 4), two_digits(text, 5), two_digits(text, 8)),
                 text.substr(std::min<size_t>(text.size(), 11)));
}

std::optional<Moment> Calendar::parse_month_first(std::string_view text) {
  if (text.size() < 19 || text[2] != '/' || text[5] != '/' || text[10] != ' ') return {};
  return at_time(date_of(text.substr(6, 4), two_digits(text, 0), two_digits(text, 3)),
                 text.substr(11));
}

std::optional<Moment> Calendar::parse_ctime(std::string_view text) {
  constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  if (text.size() != 24) return {};
  const size_t month = kMonths.find(text.substr(4, 3));
  const auto day = parse_digits(trim(text.substr(8, 2)));
  if (month == std::string_view::npos || month % 3 != 0 || !day) return {};
  return at_time(
      date_of(text.substr(20), static_cast<unsigned>(month / 3 + 1), static_cast<unsigned>(*day)),
      text.substr(11, 8));
}

std::string_view Calendar::day_of(Moment moment) {
  const auto day = chrono::floor<chrono::days>(moment + offset_at(moment));
  if (spelled_day_ != day) {
    spelled_day_ = day;
    const chrono::year_month_day date(day);
    spelled_.fill('-');
    write_digits(spelled_.data() + 4, 4, static_cast<int>(date.year()));
    write_digits(spelled_.data() + 7, 2, static_cast<unsigned>(date.month()));
    write_digits(spelled_.data() + 10, 2, static_cast<unsigned>(date.day()));
  }
  return {spelled_.data(), spelled_.size()};
}

std::string Calendar::spell(Moment moment) {
  const auto local = chrono::floor<chrono::seconds>(moment + offset_at(moment));
  const int64_t seconds = (local - chrono::floor<chrono::days>(local)).count();
  std::string text = concat(day_of(moment), "T00:00:00");
  write_digits(text.data() + 13, 2, seconds / 3600);
  write_digits(text.data() + 16, 2, seconds / 60 % 60);
  write_digits(text.data() + 19, 2, seconds % 60);
  return text;
}

}  // namespace cputally::report
