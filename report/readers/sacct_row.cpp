#include "report/readers/sacct_row.h"

#include "report/values.h"

namespace cputally::report {
namespace {

// clang-format off
constexpr Names<bool> kLiveStates{
    {"PENDING", true}, {"RUNNING", true}, {"SUSPENDED", true}, {"COMPLETING", true},
    {"CONFIGURING", true}, {"STOPPED", true}, {"SIGNALING", true}, {"STAGE_OUT", true},
    {"PD", true}, {"R", true}, {"S", true}, {"CG", true}};
// clang-format on

// The value of `name` in "billing=6,cpu=6,node=1"; `name` ends in '='.
std::string_view tres_value(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const std::string_view item = take_until(list, ',');
    if (item.starts_with(name)) return item.substr(name.size());
  }
  return {};
}

bool is_no_date(std::string_view text) {
  return text.empty() || equal_in_any_case(text, "Unknown") || equal_in_any_case(text, "None");
}

void place_on_nodes(std::string_view list, Record& record) {
  if (list.empty() || list.starts_with("None")) return;
  const bool several = std::ranges::any_of(list, [](char c) { return c == '[' || c == ','; });
  record.host = list;
  // A list without a count beside it proves no more than that there were several.
  if (!record.nodes) record.nodes = several ? 2 : 1;
}

}  // namespace

bool has_ended(const SacctRow& row) {
  const std::string_view state = row[SacctColumn::state];
  if (state.empty()) return !equal_in_any_case(row[SacctColumn::end], "Unknown");
  return !kLiveStates[state];
}

SacctReading read_sacct_row(const SacctRow& row, Calendar& calendar, Record& record) {
  using enum SacctColumn;
  SacctReading reading;
  const auto either = [&](SacctColumn first, SacctColumn second) {
    return row[first].empty() ? row[second] : row[first];
  };
  const auto duration = [&](SacctColumn column, const char* label) {
    const auto time = parse_duration(row[column]);
    if (!time && !row[column].empty()) reading.fault = bad_value(label, row[column], "a duration");
    return time;
  };
  const auto number = [&](std::string_view text, std::string_view tres) {
    if (text.empty()) text = tres_value(row[allocated_tres], tres);
    const auto value = parse_count(text);
    reading.odd_values |= !value && !text.empty();
    return value;
  };
  const auto date = [&](SacctColumn column) {
    auto moment = calendar.parse_iso(row[column]);
    // A spreadsheet's count of days is shorter than any Unix time since 1973.
    if (!moment && std::min(row[column].find('.'), row[column].size()) >= 9)
      moment = parse_epoch(row[column]);
    reading.odd_dates |= !moment && !is_no_date(row[column]);
    return moment;
  };

  record.scheduler = Scheduler::slurm;
  record.job = id_of(row);
  record.node_job = row[raw_id];
  record.name = row[name];
  record.user = either(user, uid);
  record.group = either(group, gid);
  record.account = row[account];
  record.queue = row[partition];
  record.cores = number(row[cpus], "cpu=");
  if (!record.cores) record.cores = parse_count(row[requested_cpus]);
  record.nodes = number(row[nodes], "node=");
  place_on_nodes(row[node_list], record);
  record.start = date(start);
  record.end = date(end);
  record.wall = parse_duration(either(elapsed, elapsed_raw));
  reading.odd_values |= !record.wall && !either(elapsed, elapsed_raw).empty();
  if (!record.wall) record.wall = record.start_to_end();
  if (!record.wall && equal_in_any_case(row[start], "None")) record.wall = Nanos{};
  if (!record.end && record.start && record.wall) {
    record.end = *record.start + std::chrono::floor<std::chrono::milliseconds>(*record.wall);
  }
  record.cpu = {duration(user_cpu, "UserCPU"), duration(system_cpu, "SystemCPU"),
                duration(total_cpu, "TotalCPU")};
  // From an hour up sacct drops the fraction.
  record.contradictory = record.cpu.complete_total(std::chrono::seconds(1));
  if (!row[used_tres].empty()) reading.polled = parse_duration(tres_value(row[used_tres], "cpu="));
  reading.odd_values |= !row[state].empty() && !is_letter(row[state][0]);

  // A number, or from 26.05 a SLUID.
  const std::string_view job = record.job;
  if (job.empty() || !(is_digit(job[0]) || (job[0] == 's' && job.size() >= 14))) {
    reading.fault = bad_value("JobID", job, "a job id");
  }
  return reading;
}

}  // namespace cputally::report
