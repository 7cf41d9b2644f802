#include "plugin/gridengine/admin/active_jobs.h"

#include <unistd.h>

#include "core/file.h"
#include "node/proc.h"

namespace cputally::gridengine {
namespace {

// By where its shepherd is. Unknown unless the task is running: past its prolog, with no usage yet.
std::optional<bool> task_is_measured(const std::string& task) {
  if (::access((task + "/job_pid").c_str(), F_OK) != 0) return std::nullopt;
  const auto pid = parse_number<pid_t>(trim(read_file(task + "/pid", 64).value_or("")));
  if (!pid || *pid <= 0) return std::nullopt;
  const auto membership = read_proc(*pid, "cgroup");
  // Afterwards, for v1 shows a process that has exited in the root.
  const auto shepherd = read_process_stat(*pid);
  const bool runs =
      shepherd && !shepherd->has_exited && ::access((task + "/usage").c_str(), F_OK) != 0;
  if (!membership || !runs) return std::nullopt;
  return membership->find("/gridengine-") != std::string::npos;
}

// On a parallel job's other hosts there are only its tasks, each in a directory beneath.
std::optional<bool> job_is_measured(const std::string& job) {
  if (const auto measured = task_is_measured(job)) return measured;
  const auto tasks = list_directory(job, EntryKind::directory);
  for (const std::string& task : tasks.value_or(std::vector<std::string>())) {
    if (const auto measured = task_is_measured(concat(job, '/', task))) return measured;
  }
  return std::nullopt;
}

}  // namespace

bool ActiveJobs::are_all_measured() {
  const auto jobs = list_directory(directory_, EntryKind::directory);
  if (!jobs) return true;
  std::set<std::string> still_measured;
  bool all = true;
  for (const std::string& job : *jobs) {
    const auto measured =
        measured_.contains(job) ? true : job_is_measured(concat(directory_, '/', job));
    if (measured == true) still_measured.insert(job);
    if (measured == false) all = false;
  }
  measured_ = std::move(still_measured);
  return all;
}

}  // namespace cputally::gridengine
