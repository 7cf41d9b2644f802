#include "node/pools.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>

#include "node/cgroups.h"
#include "node/discovery.h"

namespace cputally {
namespace {

constexpr std::string_view kQueuePrefix = "queue-";
constexpr std::array kOwnPools{"*/cputally", "*/cputally@*"};
// The parents in layouts.cpp under their default names. Slurm's uid_* goes with a user's last job.
constexpr std::array kSchedulerPools{"*/*slurmstepd.scope",
                                     "*/slurm",
                                     "*/slurm_*",
                                     "*/jobid",
                                     "*.service/jobs",
                                     "*/pbspro",
                                     "*/pbs_jobs",
                                     "*/pbspro.slice",
                                     "*/torque",
                                     "*/pbs_jobs.slice",
                                     "*/htcondor",
                                     "*/htcondor.slice"};
// The stock PBS hook renames a job's cgroup that it cannot empty.
constexpr std::array kPartsOfPools{"*/uid_*", "*.orphan"};
constexpr std::array kSharedParents{"*/.", "*/system.slice", "*/user.slice"};

// A pattern is tried on the last two names of the path.
template <size_t N>
bool ends_like(const std::array<const char*, N>& patterns, const std::string& path) {
  const std::string parent = parent_path(path);
  const std::string tail =
      concat(parent.substr(parent.rfind('/') + 1), '/', path.substr(path.rfind('/') + 1));
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return ::fnmatch(pattern, tail.c_str(), 0) == 0; });
}

bool is_queue_group(const std::string& path) {
  return std::string_view(path).substr(path.rfind('/') + 1).starts_with(kQueuePrefix) &&
         ends_like(kOwnPools, parent_path(path));
}

// The time of a process that sits beside the jobs cannot be told from that of ended jobs.
bool holds_other_work(const Hierarchy& hierarchy, const std::string& path) {
  if (ends_like(kSharedParents, path)) return true;
  const auto processes = read_file(path + "/cgroup.procs", 0, hierarchy.root());
  return !processes && processes.error().code == EFBIG;
}

}  // namespace

Result<std::vector<PoolTerm>> find_pool_terms(const Hierarchy& hierarchy,
                                              const std::vector<std::string>& inferred) {
  using Kind = PoolTerm::Kind;
  std::vector<std::string> groups;
  const auto jobs = find_jobs(hierarchy, &groups);
  if (!jobs) return pass(jobs);
  std::set<std::string> parents(inferred.begin(), inferred.end());
  for (const JobGroup& job : *jobs) parents.insert(parent_path(job.path));

  // A counter takes in everything beneath it, so a term is needed only where a group that is job
  // time lies in one that is not, or the reverse.
  std::vector<PoolTerm> terms;
  std::set<std::string> job_time;
  for (const std::string& path : groups) {
    const bool in_pool = job_time.contains(parent_path(path));
    if (is_queue_group(path)) {
      terms.push_back({Kind::queue, path});
    } else if (ends_like(kOwnPools, path) || ends_like(kSchedulerPools, path)) {
      if (!in_pool) terms.push_back({Kind::pool, path});
    } else if (parents.contains(path) && !holds_other_work(hierarchy, path)) {
      if (!in_pool) terms.push_back({Kind::inferred_pool, path});
    } else if (!in_pool || !ends_like(kPartsOfPools, path)) {
      if (in_pool) terms.push_back({Kind::lodger, path});
      continue;
    }
    job_time.insert(path);
  }
  for (const JobGroup& job : *jobs) {
    if (!job_time.contains(parent_path(job.path))) terms.push_back({Kind::lone_job, job.path});
  }
  return terms;
}

std::string queue_of(const PoolTerm& term) {
  return unescape_name(term.path.substr(term.path.rfind('/') + 1 + kQueuePrefix.size()));
}

}  // namespace cputally
