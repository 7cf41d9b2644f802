// What runs are grouped and selected by.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "report/calendar.h"
#include "report/record.h"

namespace cputally::report {

enum class Key : uint8_t { job, user, group, account, queue, host, day, month };

inline constexpr std::array<std::string_view, 8> kKeyNames{"job",   "user", "group", "account",
                                                           "queue", "host", "day",   "month"};

constexpr std::string_view name_of(Key key) { return kKeyNames[static_cast<size_t>(key)]; }
constexpr bool is_period(Key key) { return key == Key::day || key == Key::month; }

// Stands for the host of a run whose record does not divide its time among its nodes.
constexpr std::string_view kSeveralHosts = "(multi-node)";

// Empty if unknown. A run belongs to the day on which it ended.
inline std::string_view value_of(Key key, const Record& record, Calendar& calendar) {
  switch (key) {
    case Key::job:
      return record.job;
    case Key::user:
      return record.user;
    case Key::group:
      return record.group;
    case Key::account:
      return record.account;
    case Key::queue:
      return record.queue;
    case Key::host:
      return record.nodes > 1U ? kSeveralHosts : record.host;
    default:
      return record.end ? calendar.day_of(*record.end).substr(0, key == Key::day ? 10 : 7) : "";
  }
}

}  // namespace cputally::report
