// A task's spool directory, SPOOL/HOST/active_jobs/JOB.TASK[/PE-TASK], which is the current one.
#pragma once

#include <string>
#include <string_view>

#include "core/log.h"
#include "core/result.h"
#include "node/job_state.h"

namespace cputally::gridengine {

// From the text of the file `config`.
Result<JobInfo> parse_task_config(std::string_view config);

// From the text of the file `usage`.
Result<CpuTime> parse_task_usage(std::string_view usage);
std::string with_cpu_time(std::string_view usage, const CpuTime& time);

// sge_execd starts us with root as the real user and its administrator as the effective one. This
// makes root the effective user too, except for the functions below: the spool is the
// administrator's, and may be on a server that does not trust root.
Status become_root();

Result<std::string> read_spool_file(const std::string& name);
Status replace_spool_file(const std::string& name, std::string_view content);

// Adds a line to the daemon's `messages`.
void log_to_execd(LogLevel level, const std::string& line);

}  // namespace cputally::gridengine
