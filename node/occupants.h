// What a job's cgroup and the processes in it tell about a job of which we keep no state. The
// cost does not grow with the number of processes.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "node/job_state.h"
#include "node/layouts.h"

namespace cputally {

// The directory that a run of jobs lies in, held open: the kernel's walk along a path costs as
// much as the rest of reading a cgroup's file.
class OpenParent {
 public:
  // Moves to the parent of `group`, and gives the group with a path that starts there.
  JobGroup enter(int root, const JobGroup& group);

  int get() const { return directory_.get(); }
  bool has_cpuset() const { return has_cpuset_; }

 private:
  int root_ = -1;
  std::string path_;
  Fd directory_;
  bool has_cpuset_ = false;
};

// For each hierarchy, by its root.
using OpenParents = std::map<int, OpenParent>;

// Throughout, `root` is the open directory at which the group's path starts.

// Whether any process is in the group or beneath it.
bool is_populated(int root, const std::string& path);

// Whose processes run in the job. Root only if no other user's is found.
std::optional<uid_t> owner_of_processes(int root, const JobGroup& group);

// The job's number, where its directory has another name and its step daemon's title tells it.
std::optional<std::string> number_in_title(int root, const JobGroup& group);

// For a job in a slot: its id, name and cores, from the ads that its environment names. Only if
// it is the caller's own job, and never for root: the job can write both.
std::optional<JobInfo> facts_in_own_ads(int root, const JobGroup& group);

// For a job in a slot, to whose cgroup HTCondor gives a weight of 100 for each core.
std::optional<uint32_t> cores_in_weight(int root, const std::string& path, unsigned machine_cores);

// How many CPUs the group's own cpuset has.
std::optional<uint32_t> cores_in_cpuset(int root, const std::string& path);

// How many CPUs a list such as "0-3,8" names; nothing if it is empty or damaged.
std::optional<uint32_t> count_cpus(std::string_view list);

}  // namespace cputally
