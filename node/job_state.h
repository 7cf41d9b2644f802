// All that is known of one run of a job, or of one of its steps, on this node.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "core/cgroup.h"
#include "core/counter.h"
#include "core/usage.h"

namespace cputally {

using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

inline WallTime wall_now() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

// An empty string is unknown.
struct JobInfo {
  std::string scheduler;
  std::string id;
  std::string step;  // a job has steps throughout, or none
  std::string run;   // tells reruns and reused ids apart; the same on all the job's nodes
  std::string user;
  std::string group;
  std::string account;
  std::string queue;
  std::string name;
  std::optional<uint32_t> cores;  // on this node
  std::optional<uint32_t> nodes;
  bool has_numeric_owner = false;  // user and group are ids, and not names made of digits
};

// "job 12" or "job 12.batch", for messages.
std::string describe(const JobInfo& info);

// What shows that a job still lives.
struct Keeper {
  pid_t pid = 0;
  uint64_t start_ticks = 0;
  std::string path;

  // False only if there is a process or a file to look for, and each is certainly gone.
  bool is_alive() const;
};

// One cgroup that counts for the job. There are several if its processes came from several places.
struct Source {
  CgroupVersion version{};
  std::string path;    // what is sampled
  uint64_t inode = 0;  // a cgroup made anew at the same path is another one
  // In a group of our own: the child of `path` that holds the processes. It is read only once, at
  // the end, because on nohz_full cores every reading can skew a cgroup's split for good.
  std::string leaf;
  std::string origin;  // in a group of our own: where its processes would be without us
  Counter counter;
  bool was_read = false;
  bool is_lost = false;

  bool is_ours() const { return !leaf.empty(); }
  bool is(const Source& other) const { return version == other.version && inode == other.inode; }
};

struct JobState {
  JobInfo info;
  std::string host;
  std::string boot_id;
  Keeper keeper;
  WallTime start;
  std::vector<Source> sources;
  Gap gap = Gap::none;
  uint32_t attaches = 0;
  bool has_ended = false;  // and is in the journal; only its cgroups are left to remove

  // Otherwise it was only found and sampled.
  bool was_claimed() const { return start != WallTime(); }
  bool is_same_run(const JobState& other) const;

  // What its cgroups held when they were last read; nothing if none ever was.
  std::optional<Usage> usage() const;
};

constexpr int kStateVersion = 1;

std::string encode_state(const JobState& state);
// Fails with EPROTONOSUPPORT on a later version's.
Result<JobState> decode_state(std::string_view text);

}  // namespace cputally
