#include "plugin/htcondor/tally/slot.h"

#include "node/proc.h"
#include "plugin/htcondor/class_ad.h"
#include "plugin/htcondor/names.h"

namespace cputally::htcondor {
namespace {

constexpr const char* kScheduler = "htcondor";

// The first number in a field of /proc/PID/status.
std::optional<unsigned> status_number(pid_t pid, std::string_view field) {
  const std::string status = read_proc(pid, "status").value_or("");
  for (std::string_view rest = status; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    if (take_until(line, '\t') == field) return parse_number<unsigned>(take_until(line, '\t'));
  }
  return std::nullopt;
}

// 0 if it is outside the group. From a PID namespace of the job's own it is out of sight.
pid_t starter_within(Cgroups& cgroups, const Hierarchy& hierarchy, const JobGroup& group,
                     pid_t stub) {
  const auto starter = static_cast<pid_t>(status_number(stub, "PPid:").value_or(0));
  if (starter == 0) return 0;
  const auto path = cgroups.path_of(hierarchy, read_proc(starter, "cgroup").value_or(""));
  return path && is_within(*path, group.path) ? starter : 0;
}

}  // namespace

Status enter_slot_group(Node& node, std::string_view slot, pid_t starter) {
  const auto found = node.cgroups().for_own_groups(node.config().hierarchy);
  if (!found) return pass(found);
  const Hierarchy& hierarchy = **found;
  const auto origin = node.cgroups().path_of(hierarchy, read_proc(starter, "cgroup").value_or(""));
  if (!origin) return fail("the starter is in a cgroup outside ", hierarchy.place());

  const std::string pool = child_path(*origin, kScheduler);
  const std::string path = child_path(pool, kSlotGroupPrefix + escape_name(slot));
  // What the slot's last job left running must not count for this one.
  if (Status freed = release_own_group(hierarchy, {.path = path, .origin = *origin}); !freed) {
    return freed;
  }
  // Another starter may take the new group for a disused one.
  Status entered;
  for (int attempt = 0; attempt < 4; ++attempt) {
    entered = hierarchy.create(path).and_then([&] { return hierarchy.attach(path, starter); });
    if (entered) break;
  }
  // Nothing runs as root after a job, so it is now that the groups of idle slots go.
  const auto others = list_directory(pool, EntryKind::directory, hierarchy.root());
  for (const std::string& name : others.value_or(std::vector<std::string>())) {
    if (name.starts_with(kSlotGroupPrefix)) hierarchy.remove(child_path(pool, name));
  }
  return entered;
}

std::optional<Tally> tally_in_slot(Node& node, pid_t stub, pid_t job) {
  const std::string membership = read_proc(stub, "cgroup").value_or("");
  for (const Hierarchy* hierarchy : node.cgroups().all()) {
    const auto path = node.cgroups().path_of(*hierarchy, membership);
    const auto around = enclosing_job(path.value_or(""), kScheduler);
    if (!around || !around->job.layout->is_reused()) continue;
    const JobGroup& group = around->job;
    std::string_view name = group.id;
    if (take_until(name, '@') != variable("_CONDOR_SLOT")) continue;

    // A pilot's starter, with all the pilot's jobs, is in a slot of the host's that may have the
    // name of the pilot's own. The only other starter in a slot's cgroup is one that we put there.
    const pid_t starter = starter_within(node.cgroups(), *hierarchy, group, stub);
    const bool is_ours = group.path.ends_with(concat('/', kSlotGroupPrefix, group.id));
    if (starter != 0 && !(is_ours && status_number(starter, "Uid:") == 0U)) continue;
    Tally tally(node, JobSpec{.info = {.scheduler = kScheduler, .id = group.id}, .slot = group.id},
                job);
    if (starter != 0) tally.leave_out(starter);
    return tally;
  }
  return std::nullopt;
}

}  // namespace cputally::htcondor
