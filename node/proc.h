// What /proc says about mounts, processes and this boot.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/cgroup.h"

namespace cputally {

struct CgroupMount {
  CgroupVersion version;
  std::string point;
  std::string root;  // the cgroup that shows at the mount point
  dev_t device = 0;
  bool read_only = false;
  bool shared = false;  // v1: other controllers are mounted with cpuacct
};

// The cgroup2 and cpuacct mounts in the text of /proc/self/mountinfo, in its order.
std::vector<CgroupMount> parse_cgroup_mounts(std::string_view mountinfo);

// A process's cgroup, from the text of /proc/PID/cgroup, as an absolute path in the hierarchy.
std::optional<std::string> parse_membership(std::string_view text, CgroupVersion version);

// /proc/PID/stat. Its times are in whole ticks, and so lower bounds.
struct ProcessStat {
  bool has_exited = false;
  pid_t parent = 0;
  CpuTime own;
  CpuTime waited;            // by its children that have ended
  uint64_t start_ticks = 0;  // since boot; with the pid it names a process for the whole boot
};
Result<ProcessStat> parse_process_stat(std::string_view text);
Result<ProcessStat> read_process_stat(pid_t pid);

// /proc/PID/FILE, of the caller if `pid` is 0.
Result<std::string> read_proc(pid_t pid, std::string_view file);

Result<std::string> read_boot_id();

}  // namespace cputally
