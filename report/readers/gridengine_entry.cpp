#include "report/readers/gridengine_entry.h"

#include "report/values.h"

namespace cputally::report {

void GridEntries::add(const ByName<GridField>& values, uint64_t line) {
  using enum GridField;
  if (!all_digits(values[job])) {
    return output_.unreadable(line, bad_value("the job number", values[job], "a number"));
  }
  Record record;
  record.scheduler = Scheduler::gridengine;
  record.job = values[job];
  record.name = values[name];
  record.user = values[owner];
  record.group = values[group];
  record.account = values[account];
  record.queue = values[queue];
  record.host = values[host];
  record.cores = parse_count(values[slots]);
  record.submitted = parse_epoch(values[submitted]);
  record.start = parse_epoch(values[start]);
  record.end = parse_epoch(values[end]);
  record.wall = parse_seconds(values[wall]);
  record.cpu.user = parse_seconds(values[user]);
  record.cpu.system = parse_seconds(values[system]);
  record.cpu.total = parse_seconds(values[cpu]);
  const auto garbled = [&](GridField field, const std::optional<Nanos>& time, const char* label) {
    if (time || values[field].empty()) return false;
    output_.unreadable(line, bad_value(label, values[field], "seconds"));
    return true;
  };
  if (garbled(user, record.cpu.user, "ru_utime") ||
      garbled(system, record.cpu.system, "ru_stime") || garbled(cpu, record.cpu.total, "cpu")) {
    return;
  }
  record.contradictory = record.cpu.complete_total(std::chrono::milliseconds(5));
  // A job that was killed has 0 and 0 beside the poller's total: that is no split.
  if (record.cpu.parts() == Nanos{} && record.cpu.total > Nanos{}) {
    record.cpu = {.total = record.cpu.total};
  }
  // ru_wallclock is zero for a job that failed, however long it ran.
  if (record.wall.value_or(Nanos{}) == Nanos{} && record.start) record.wall = record.start_to_end();
  if (!record.end) record.end = record.start ? record.start : record.submitted;
  // The record does not say over how many hosts several slots were spread.
  if (record.cores == 1U) record.nodes = 1;
  if (values[task] != "0" && all_digits(values[task])) {
    id_.assign(values[job]).append(1, '.').append(values[task]);
    record.job = id_;
  }
  // Each `qrsh -inherit` has a record of its own, whose time is not in the job's.
  if (!values[pe_task].empty() && values[pe_task] != "NONE") {
    record.kind = Record::Kind::task;
    record.step = values[pe_task];
  }
  output_.add(record);
}

}  // namespace cputally::report
