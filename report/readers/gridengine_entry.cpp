#include "report/readers/gridengine_entry.h"

#include "report/values.h"

namespace cputally::report {

void GridEntries::add(const ByName<GridField>& values, uint64_t line) {
  using enum GridField;
  if (!all_digits(values[job])) {
    return output_.unreadable(line, bad_value("the job number", values[job], "a number"));
  }
  Record& record = record_;
  record.scheduler = Scheduler::gridengine;
  record.job = values[job];
  record.name = values[name];
  record.user = values[owner];
  record.group = values[group];
  record.account = values[account];
  record.queue = values[queue];
  record.host = values[host];
  store(record.cores, parse_count(values[slots]));
  store(record.submitted, parse_epoch(values[submitted]));
  store(record.start, parse_epoch(values[start]));
  store(record.end, parse_epoch(values[end]));
  read_seconds(values[wall], record.wall);
  const auto garbled = [&](GridField field, const char* label) {
    output_.unreadable(line, bad_value(label, values[field], "seconds"));
  };
  if (!read_seconds(values[user], record.cpu.user)) return garbled(user, "ru_utime");
  if (!read_seconds(values[system], record.cpu.system)) return garbled(system, "ru_stime");
  if (!read_seconds(values[cpu], record.cpu.total)) return garbled(cpu, "cpu");
  record.contradictory = record.cpu.complete_total(std::chrono::milliseconds(5));
  // A job that was killed has 0 and 0 beside the poller's total: that is no split.
  if (record.cpu.parts() == Nanos{} && record.cpu.total > Nanos{}) {
    record.cpu = {.total = record.cpu.total};
  }
  // ru_wallclock is zero for a job that failed, however long it ran.
  if (record.wall.value_or(Nanos{}) == Nanos{} && record.start) record.wall = record.start_to_end();
  if (!record.end) record.end = record.start ? record.start : record.submitted;
  // The record does not say over how many hosts several slots were spread.
  record.nodes.reset();
  if (record.cores == 1U) record.nodes = 1;
  if (values[task] != "0" && all_digits(values[task])) {
    id_.assign(values[job]).append(1, '.').append(values[task]);
    record.job = id_;
  }
  // Each `qrsh -inherit` has a record of its own, whose time is not in the job's.
  const bool is_task = !values[pe_task].empty() && values[pe_task] != "NONE";
  record.kind = is_task ? Record::Kind::task : Record::Kind::run;
  record.step = is_task ? values[pe_task] : "";
  output_.add(record);
}

}  // namespace cputally::report
