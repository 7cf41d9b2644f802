// State files and cgroups of ours that no job is behind.
#include <unistd.h>

#include <algorithm>
#include <set>
#include <thread>

#include "admin/program.h"
#include "cli/doctor/checks.h"
#include "node/discovery.h"
#include "node/occupants.h"
#include "node/own_group.h"
#include "node/stored_jobs.h"
#include "node/sweep.h"

namespace cputally::cli {
namespace {

using GroupPlace = std::pair<const Hierarchy*, std::string>;

struct Leftovers {
  size_t jobs = 0;
  std::vector<std::string> unreadable;  // why, for each such state file
  std::set<GroupPlace> groups;          // empty, and named in no state file
};

// What a `cputally run` that was killed outright leaves. systemd's units have a dot.
bool is_transient_group(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("cputally-") && name.find('.') == std::string_view::npos;
}

Leftovers find_leftovers(Node& node) {
  Leftovers found;
  StoredJobs stored(*node.store(), node.boot_id());
  stored.refresh();
  found.unreadable = stored.problems();
  std::set<std::pair<std::string, std::string>> claimed;
  for (const JobState* state : stored.states()) {
    found.jobs += state->has_ended || !is_kept(*state) ? 1 : 0;
    claimed.emplace(state->info.scheduler, state->info.id);
  }
  for (const Hierarchy* hierarchy : node.cgroups().all()) {
    std::vector<std::string> paths;
    const auto jobs = find_jobs(*hierarchy, &paths).value_or(std::vector<JobGroup>());
    std::erase_if(paths, std::not_fn(is_transient_group));
    for (const JobGroup& job : jobs) {
      if (!job.layout->is_ours() || claimed.contains({job.scheduler, job.id})) continue;
      if (!stored.is_damaged({job.scheduler, job.id})) paths.push_back(job.path);
    }
    for (const std::string& path : paths) {
      if (!is_populated(hierarchy->root(), path)) found.groups.emplace(hierarchy, path);
    }
  }
  return found;
}

}  // namespace

Findings check_leftovers(Node& node) {
  const Leftovers left = find_leftovers(node);
  Findings found;
  if (left.jobs > 0) {
    found.push_back({Verdict::warning,
                     concat(left.jobs, left.jobs == 1 ? " job has" : " jobs have",
                            " ended without being cleared up"),
                     "cputally doctor --clean"});
  }
  if (!left.groups.empty()) {
    const auto& [hierarchy, path] = *left.groups.begin();
    found.push_back(
        {Verdict::warning,
         concat("no job is behind the cgroup ", hierarchy->describe(path),
                left.groups.size() > 1 ? concat(" or ", left.groups.size() - 1, " more") : ""),
         "cputally doctor --clean"});
  }
  if (!left.unreadable.empty()) {
    const std::string& first = left.unreadable.front();
    const size_t more = left.unreadable.size() - 1;
    found.push_back(
        {Verdict::warning, more > 0 ? concat(first, ", and ", more, " more") : first,
         concat("ls -l ", kStateDirectory, "/jobs  # remove it once its job has ended")});
  }
  if (found.empty()) found.push_back({Verdict::ok, "none"});
  return found;
}

Status clean_leftovers(Node& node) {
  if (::geteuid() != 0) return fail("--clean needs root; run sudo cputally doctor --clean");
  // One sweep stops after half a second.
  Leftovers before = find_leftovers(node);
  for (size_t jobs = SIZE_MAX; before.jobs > 0 && before.jobs < jobs;) {
    jobs = before.jobs;
    if (Status swept = sweep(node); !swept) return swept;
    before = find_leftovers(node);
  }
  if (before.groups.empty()) return {};
  // A job that is just starting has its cgroup a moment before its state and its process.
  std::this_thread::sleep_for(std::chrono::seconds(1));
  for (const GroupPlace& place : find_leftovers(node).groups) {
    if (!before.groups.contains(place)) continue;
    const Source group{.path = place.second, .origin = parent_path(place.second)};
    if (Status released = release_own_group(*place.first, group); !released) return released;
  }
  return {};
}

}  // namespace cputally::cli
