// What Grid Engine records of a job, in whichever of its three spellings.
#pragma once

#include <string>

#include "report/reader.h"

namespace cputally::report {

// clang-format off
enum class GridField {
  other, queue, host, group, owner, name, job, account, submitted, start, end, wall, user, system,
  slots, task, cpu, pe_task, environment, count
};
// As the JSON lines and qacct name them.
inline constexpr Names<GridField> kGridFields = [] () consteval {
  using enum GridField;
  return Names<GridField>{
      {"qname", queue}, {"hostname", host}, {"group", group}, {"owner", owner}, {"jobname", name},
      {"job_name", name}, {"jobnumber", job}, {"job_number", job}, {"account", account},
      {"qsub_time", submitted}, {"submission_time", submitted}, {"start_time", start},
      {"end_time", end}, {"ru_wallclock", wall}, {"ru_utime", user}, {"ru_stime", system},
      {"slots", slots}, {"taskid", task}, {"task_number", task}, {"cpu", cpu},
      {"pe_taskid", pe_task}, {"pe_task_id", pe_task}, {"granted_pe", environment}};
}();
// clang-format on

class GridEntries {
 public:
  explicit GridEntries(ReaderOutput& output) : output_(output) {}

  // Dates are as parse_epoch takes them.
  void add(const ByName<GridField>& values, uint64_t line);

 private:
  ReaderOutput& output_;
  Record record_;  // clearing a new one each time would take a tenth longer
  std::string id_;
};

}  // namespace cputally::report
