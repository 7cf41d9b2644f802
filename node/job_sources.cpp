#include "node/job_sources.h"

#include <sys/stat.h>
#include <unistd.h>

#include "node/discovery.h"
#include "node/own_group.h"
#include "node/proc.h"

namespace cputally {
namespace {

std::vector<const Hierarchy*> hierarchies_to_read(Node& node) {
  if (node.config().hierarchy == HierarchyChoice::automatic) return node.cgroups().all();
  const bool v1 = node.config().hierarchy == HierarchyChoice::v1;
  const Hierarchy* chosen = node.cgroups().get(v1 ? CgroupVersion::v1 : CgroupVersion::v2);
  return chosen != nullptr ? std::vector{chosen} : std::vector<const Hierarchy*>();
}

std::optional<Source> existing_source(const Hierarchy& hierarchy, const std::string& path) {
  const auto inode = inode_of(hierarchy, path);
  if (!inode) return std::nullopt;
  return Source{.version = hierarchy.version(), .path = path, .inode = *inode};
}

// In a subtree delegated to them, users can name a cgroup as the scheduler would.
bool is_made_by_root(const Hierarchy& hierarchy, const JobGroup& job) {
  struct stat parent {};
  return ::fstatat(hierarchy.root(), parent_path(job.path).c_str(), &parent, 0) == 0 &&
         (parent.st_uid == 0 || parent.st_uid == ::geteuid());
}

// The job's or the step's group within `job`.
std::optional<Source> source_within(const Hierarchy& hierarchy, const JobGroup& job,
                                    const std::string& step) {
  if (step.empty()) return existing_source(hierarchy, job.path);
  const auto group = match_step(job, concat(job.layout->step_prefix, escape_name(step)));
  return group ? existing_source(hierarchy, group->path) : std::nullopt;
}

// A caller that does not know the keeper takes this run's leaf under any.
std::optional<std::string> leaf_of_run(const Hierarchy& hierarchy, const std::string& path,
                                       const JobState& state) {
  const std::string wanted = leaf_name(state);
  for (std::string& name : list_directory(path, EntryKind::directory, hierarchy.root())
                               .value_or(std::vector<std::string>())) {
    if (name == wanted || name.starts_with(wanted + '@')) return std::move(name);
  }
  return std::nullopt;
}

}  // namespace

Result<uint64_t> inode_of(const Hierarchy& hierarchy, const std::string& path) {
  struct stat status {};
  if (::fstatat(hierarchy.root(), path.c_str(), &status, 0) == 0) return status.st_ino;
  const int code = errno;
  return fail_with(code, "cannot find the cgroup ", hierarchy.describe(path));
}

std::optional<Source> scheduler_source(Node& node, const JobInfo& info, std::string_view slot,
                                       std::string_view membership) {
  for (const Hierarchy* hierarchy : hierarchies_to_read(node)) {
    const auto path = node.cgroups().path_of(*hierarchy, membership);
    const auto found = path ? enclosing_job(*path, info.scheduler) : std::nullopt;
    if (!found || found->job.layout->is_ours()) continue;
    const Layout& layout = *found->job.layout;
    const bool is_this_job = layout.is_reused()
                                 ? found->job.id == slot
                                 : layout.id == IdForm::sluid || names_job(found->job, info.id);
    // A component of a heterogeneous Slurm step is step_0+1.
    const bool is_this_step =
        found->step && found->step->step.substr(0, found->step->step.find('+')) == info.step;
    if (!is_this_job || !(info.step.empty() || is_this_step)) continue;
    if (!layout.is_reused() && !is_made_by_root(*hierarchy, found->job)) continue;
    auto source =
        existing_source(*hierarchy, info.step.empty() ? found->job.path : found->step->path);
    if (source && layout.is_reused()) {
      const auto before = hierarchy->read(source->path);
      if (!before) continue;
      source->counter = Counter::starting_at(*before);
    }
    if (source) return source;
  }
  return std::nullopt;
}

Result<std::vector<Source>> search_sources(Node& node, const JobState& state, bool must_be_fresh) {
  const JobInfo& info = state.info;
  const auto membership = read_proc(0, "cgroup");
  if (!membership) return pass(membership);
  if (auto beside = scheduler_source(node, info, "", *membership)) return std::vector{*beside};

  std::vector<Source> ours;
  std::vector<Source> theirs;
  for (const Hierarchy* hierarchy : hierarchies_to_read(node)) {
    const auto groups = node.groups_of(*hierarchy, info, must_be_fresh);
    if (!groups) return pass(groups);
    for (const JobGroup& group : *groups) {
      auto source = source_within(*hierarchy, group, info.step);
      if (!source || group.layout->is_reused() || !is_made_by_root(*hierarchy, group)) continue;
      if (!group.layout->is_ours()) {
        theirs.push_back(*source);
      } else if (auto leaf = leaf_of_run(*hierarchy, source->path, state)) {
        source->leaf = std::move(*leaf);
        source->origin = origin_of(group.path);
        ours.push_back(*source);
      }
    }
  }
  // Of several daemons on one host, only a process can tell whose is whose.
  if (ours.empty() && theirs.size() > 1) {
    return fail("several cgroups are named for it, and no process of it is known");
  }
  return ours.empty() ? theirs : ours;
}

}  // namespace cputally
