#include "node/own_group.h"

#include <thread>

#include "core/deadline.h"
#include "node/cgroups.h"
#include "node/layouts.h"

namespace cputally {
namespace {

void move_processes_out(const Hierarchy& hierarchy, const std::string& path,
                        const std::string& origin, Deadline deadline) {
  const auto text = read_file(path + "/cgroup.procs", 64 << 20, hierarchy.root());
  for (std::string_view rest = text ? *text : std::string_view();
       !rest.empty() && !has_passed(deadline);) {
    // A process of another PID namespace is listed as 0, which would mean ourselves.
    const pid_t pid = parse_number<pid_t>(take_until(rest, '\n')).value_or(0);
    if (pid > 0) hierarchy.attach(origin, pid);  // if that fails, so does the removal
  }
}

Status remove_tree(const Hierarchy& hierarchy, const std::string& path, const std::string& origin,
                   Deadline deadline, Waiting waiting, int depth) {
  const auto children = list_directory(path, EntryKind::directory, hierarchy.root());
  if (!children) return children.error().code == ENOENT ? Status() : pass(children);
  for (const std::string& child : *children) {
    if (depth >= 32 || has_passed(deadline)) break;
    Status removed =
        remove_tree(hierarchy, child_path(path, child), origin, deadline, waiting, depth + 1);
    if (!removed) return removed;
  }
  // A process that was just killed can neither be moved nor let its cgroup go, for a moment.
  for (int attempt = 0;; ++attempt) {
    Status removed = hierarchy.remove(path);
    if (removed || removed.error().code == ENOENT) return {};
    if (removed.error().code != EBUSY || has_passed(deadline)) return removed;
    if (attempt > 0 && waiting == Waiting::never) return removed;
    if (attempt > 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    move_processes_out(hierarchy, path, origin, deadline);
  }
}

// The job's group goes with its last step; until then the kernel refuses.
void remove_job_above(const Hierarchy& hierarchy, const Source& group) {
  const auto job = enclosing_job(group.path);
  if (job && job->step && job->step->path == group.path) hierarchy.remove(job->job.path);
}

}  // namespace

std::string leaf_name(const JobState& state) {
  return concat("run-", escape_name(state.info.run),
                state.keeper.pid != 0 ? concat('@', state.keeper.pid) : "");
}

std::string origin_of(std::string_view path) {
  std::string above(path);
  for (bool was_pool = false; !was_pool && above != ".";) {
    const std::string_view name = std::string_view(above).substr(above.rfind('/') + 1);
    was_pool = name == "cputally" || name.starts_with("cputally@");
    above = parent_path(above);
  }
  return above;
}

Source plan_own_group(const Hierarchy& hierarchy, const std::string& current, const JobState& state,
                      Placement placement, std::string_view instance) {
  const JobInfo& info = state.info;
  const std::string job = concat(info.scheduler, '-', escape_name(info.id));
  Source group{.version = hierarchy.version(), .leaf = leaf_name(state), .origin = current};
  if (placement == Placement::transient) {
    group.path = child_path(current, "cputally-" + job);
    return group;
  }
  // Beneath another job of the same scheduler, the process would be counted for both.
  if (const auto other = enclosing_job(current, info.scheduler);
      other && other->job.layout->is_ours()) {
    group.origin = origin_of(other->job.path);
  }
  group.path = child_path(group.origin, "cputally");
  if (!instance.empty()) group.path += '@' + escape_name(instance);
  if (placement == Placement::by_queue) group.path += "/queue-" + escape_name(info.queue);
  group.path += '/' + job;
  if (!info.step.empty()) group.path += "/step-" + escape_name(info.step);
  return group;
}

Status make_own_group(const Hierarchy& hierarchy, const Source& group) {
  if (const auto leaves = list_directory(group.path, EntryKind::directory, hierarchy.root());
      leaves && *leaves != std::vector{group.leaf}) {
    if (Status released = release_own_group(hierarchy, group); !released) return released;
  }
  // Another step that ends just now may remove the job's group under us.
  Status made;
  for (int attempt = 0; attempt < 4; ++attempt) {
    made = hierarchy.create(child_path(group.path, group.leaf));
    if (made || (made.error().code != ENOENT && made.error().code != ENODEV)) break;
  }
  if (!made) {  // no state file will name what was half made
    hierarchy.remove(group.path);
    remove_job_above(hierarchy, group);
  }
  return made;
}

Status release_own_group(const Hierarchy& hierarchy, const Source& group, Waiting waiting) {
  const Deadline deadline = after(std::chrono::milliseconds(300));
  Status removed = remove_tree(hierarchy, group.path, group.origin, deadline, waiting, 0);
  if (removed) remove_job_above(hierarchy, group);
  return removed;
}

}  // namespace cputally
