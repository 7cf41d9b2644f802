#include "cli/report/query.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/exit_status.h"
#include "report/values.h"

namespace cputally::cli {
namespace {

using report::Key;
using report::Moment;

static_assert(std::ranges::equal(kReportKeys, report::kKeyNames));

template <size_t N>
Result<size_t> choice_of(std::string_view option, const std::string& typed,
                         const std::array<std::string_view, N>& names) {
  std::string name = lower_case(trim(typed));
  std::ranges::replace(name, '_', '-');
  if (name.ends_with("-seconds")) name.erase(name.rfind('-'));
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  return wrong_usage(
      fmt::format("{}: \"{}\" is not one of {}", option, typed, fmt::join(names, ", ")));
}

Result<std::optional<Moment>> bound_of(std::string_view option,
                                       const std::optional<std::string>& typed) {
  if (!typed) return std::nullopt;
  report::Calendar calendar;
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  std::string text = lower_case(*typed);
  if (text == "now") return now;
  const auto days_ago = text == "today"       ? 0
                        : text == "yesterday" ? 1
                        : text.ends_with('d')
                            ? parse_number<uint16_t>(text.substr(0, text.size() - 1))
                            : std::optional<uint16_t>();
  text = days_ago ? std::string(calendar.day_of(now - std::chrono::days(*days_ago))) : *typed;
  if (text.size() == 4) text += "-01";
  if (text.size() == 7) text += concat(text[4], "01");
  if (const auto moment = calendar.parse_iso(text)) return moment;
  return wrong_usage(option, ": \"", *typed,
                     "\" is not a date; write it as 2026-03-31 or 2026-03-31T09:30");
}

Result<report::Criteria> criteria_of(const ReportOptions& options) {
  const auto since = bound_of("--since", options.since);
  if (!since) return pass(since);
  const auto until = bound_of("--until", options.until);
  if (!until) return pass(until);
  if (*since && *until && *since >= *until) {
    return wrong_usage("--until must be later than --since: a date alone is the start of that day",
                       " (--day selects one day)");
  }
  report::Criteria criteria{*since, *until};
  for (const auto& [name, values] : options.filters) {
    if (values.empty()) continue;
    const auto key = static_cast<Key>(choice_of("", name, report::kKeyNames).value());
    for (const std::string& value : values) {
      const std::string day = key == Key::month ? value + "-01" : value;
      if (is_period(key) &&
          (day.size() != 10 || day[4] != '-' || !report::Calendar().parse_iso(day))) {
        return wrong_usage("--", name, ": write \"", value, "\" as 2026-03",
                           key == Key::day ? "-31" : "");
      }
    }
    criteria.filters.emplace_back(key, values);
  }
  return criteria;
}

Result<report::InputOptions> input_options_of(const ReportOptions& options) {
  report::InputOptions input{.reader = {options.fields, options.delimiter}};
  if (options.local && !options.files.empty()) return wrong_usage("--local takes no files");
  if (options.delimiter == "") return wrong_usage("--delimiter cannot be empty");
  if (options.delimiter == "\\t") input.reader.delimiter = "\t";
  if (options.input.empty()) return input;
  constexpr std::array<std::string_view, 7> kNames{"pbs",      "torque",     "slurm",  "sacct",
                                                   "htcondor", "gridengine", "journal"};
  const auto chosen = choice_of("--input", options.input, kNames);
  if (!chosen) return pass(chosen);
  const std::string_view name = kNames.at(*chosen);
  input.format = name == "torque" ? "pbs" : name == "sacct" ? "slurm" : name;
  return input;
}

}  // namespace

Result<Query> make_query(const ReportOptions& options) {
  auto input = input_options_of(options);
  if (!input) return pass(input);
  auto criteria = criteria_of(options);
  if (!criteria) return pass(criteria);
  Query query{std::move(*input), std::move(*criteria)};
  for (const std::string& name : options.by) {
    const auto index = choice_of("--by", name, report::kKeyNames);
    if (!index) return pass(index);
    const auto key = static_cast<Key>(*index);
    if (std::ranges::count(query.keys, key) == 0) query.keys.push_back(key);
  }
  if (query.keys.empty()) query.keys = {Key::user};
  if (is_period(query.keys[0]) && !options.top) query.sort = Measure::key;
  if (options.sort.empty()) return query;
  constexpr std::array<std::string_view, 9> kMeasures{"total",      "user",       "system",
                                                      "unsplit",    "jobs",       "system-share",
                                                      "core-hours", "efficiency", "key"};
  const auto measure = choice_of("--sort", options.sort, kMeasures);
  if (!measure && options.sort != name_of(query.keys[0])) return pass(measure);
  query.sort = measure ? static_cast<Measure>(*measure) : Measure::key;
  return query;
}

}  // namespace cputally::cli
