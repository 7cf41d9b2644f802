#include "node/transient.h"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "node/proc.h"

namespace cputally {
namespace {

constexpr std::string_view kRunGroupPrefix = "cputally-run-";

// A pid alone is not unique among PID namespaces that share a cgroup.
std::string run_id() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return concat(::getpid(), '-', std::chrono::nanoseconds(now).count());
}

bool is_abandoned_run(std::string_view name) {
  if (!name.starts_with(kRunGroupPrefix)) return false;
  name.remove_prefix(kRunGroupPrefix.size());
  const auto pid = parse_number<pid_t>(take_until(name, '-'));
  const auto born = parse_number<int64_t>(name);
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return pid && born && now - std::chrono::nanoseconds(*born) > std::chrono::minutes(1) &&
         ::kill(*pid, 0) != 0 && errno == ESRCH;
}

// The kernel refuses to remove a group that still holds a process.
void remove_abandoned_runs(const Hierarchy& hierarchy, const std::string& origin) {
  const auto children_of = [&](const std::string& path) {
    return list_directory(path, EntryKind::directory, hierarchy.root())
        .value_or(std::vector<std::string>());
  };
  for (const std::string& name : children_of(origin)) {
    if (!is_abandoned_run(name)) continue;
    const std::string group = child_path(origin, name);
    for (const std::string& leaf : children_of(group)) hierarchy.remove(child_path(group, leaf));
    hierarchy.remove(group);
  }
}

bool is_roots(const Hierarchy& hierarchy, const std::string& path) {
  struct stat directory {};
  return ::fstatat(hierarchy.root(), path.c_str(), &directory, 0) != 0 || directory.st_uid == 0;
}

// The cgroup beneath which the command's can be made. A scheduler signals and removes only the
// cgroups that it knows of, unless it has handed the job's over to its owner.
Result<std::string> find_room(const Hierarchy& hierarchy, const std::string& here, pid_t command) {
  const auto around = enclosing_job(here);
  if (!around || around->job.layout->is_ours() || !is_roots(hierarchy, here)) return here;
  if (is_roots(hierarchy, around->job.path)) {
    return fail("the job's cgroup is the scheduler's, and none may be made in it");
  }
  // The job was started in a child that is not its owner's, and that nobody can go back to. This
  // one takes its place, and goes with the job's.
  const std::string beside = child_path(around->job.path, "cputally-runs");
  return hierarchy.create(beside)
      .and_then([&] { return hierarchy.attach(beside, command); })
      .map([&] { return beside; });
}

}  // namespace

Result<JobSpec> make_room_for_run(Node& node, pid_t command) {
  const auto hierarchy = node.cgroups().for_own_groups(node.config().hierarchy);
  if (!hierarchy) return pass(hierarchy);
  if (const auto here = node.cgroups().path_of(**hierarchy, read_proc(0, "cgroup").value_or(""))) {
    const auto room = find_room(**hierarchy, *here, command);
    if (!room) return pass(room);
    remove_abandoned_runs(**hierarchy, *room);
  }
  return JobSpec{.info = {.scheduler = "run", .id = run_id()}, .placement = Placement::transient};
}

}  // namespace cputally
