#include "node/placement.h"

#include "node/job_sources.h"
#include "node/proc.h"

namespace cputally {
namespace {

bool is_login_session(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("session-") && name.ends_with(".scope");
}

}  // namespace

Result<Place> find_place(Node& node, const JobState& job, const PlaceRules& rules, pid_t pid,
                         std::string_view membership) {
  const bool is_transient = rules.placement == Placement::transient;
  if (!is_transient) {
    if (auto theirs = scheduler_source(node, job.info, rules.slot, membership)) {
      return Place{std::move(*theirs)};
    }
  }

  Cgroups& cgroups = node.cgroups();
  const auto chosen = cgroups.for_own_groups(node.config().hierarchy);
  if (!chosen) return pass(chosen);
  const Hierarchy& hierarchy = **chosen;
  auto current = cgroups.path_of(hierarchy, membership);
  if (!current) {  // the first private mount has only now put every process in a v2 cgroup
    current = cgroups.path_of(hierarchy, read_proc(pid, "cgroup").value_or(""));
  }
  if (!current) return fail("process ", pid, " is in a cgroup outside ", hierarchy.place());

  // The scheduler would neither find the process in there to signal it, nor remove its cgroup.
  if (const auto around = enclosing_job(*current, job.info.scheduler);
      around && !around->job.layout->is_ours() && !around->job.layout->is_reused()) {
    return fail("process ", pid, " is in ", hierarchy.describe(*current),
                ", which is not this job's cgroup but is named like another's");
  }
  // systemd removes a login's cgroup, and all in it, when the login ends: before the job does.
  const auto origin = !is_transient && is_login_session(*current)
                          ? cgroups.path_of(hierarchy, read_proc(0, "cgroup").value_or(""))
                          : current;
  return Place{
      plan_own_group(hierarchy, origin.value_or(*current), job, rules.placement, node.instance()),
      *current};
}

Result<Place> make_place(Node& node, Place place) {
  if (!place.source.is_ours()) return place;
  const Hierarchy& hierarchy = *node.cgroups().get(place.source.version);
  const auto inode = make_own_group(hierarchy, place.source).and_then([&] {
    return inode_of(hierarchy, place.source.path);
  });
  if (!inode) return pass(inode);
  place.source.inode = *inode;
  return place;
}

}  // namespace cputally
