#include "node/occupants.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>

#include "node/cgroups.h"
#include "node/proc.h"

namespace cputally {
namespace {

// The kernel formats only as much of cgroup.procs as is asked for. This is six pids or more.
constexpr size_t kPidBytes = 48;
// Bounds a search in a subtree that its user may have filled with groups.
constexpr int kMostGroupsSearched = 64;

using PidTest = std::function<bool(pid_t)>;

bool any_first_process(int root, const std::string& path, const PidTest& test) {
  const auto file = open_file(path + "/cgroup.procs", O_RDONLY | O_NONBLOCK, root);
  std::array<char, kPidBytes> buffer;
  std::string_view text = file ? reread(*file, buffer, "").value_or("") : "";
  for (text = text.substr(0, text.rfind('\n') + 1); !text.empty();) {
    if (test(parse_number<pid_t>(take_until(text, '\n')).value_or(0))) return true;
  }
  return false;
}

bool any_process_beneath(int root, const std::string& path, const PidTest& test, int& budget) {
  if (--budget < 0) return false;
  if (any_first_process(root, path, test)) return true;
  const auto children = list_directory(path, EntryKind::directory, root);
  return children && std::ranges::any_of(*children, [&](const std::string& child) {
           return any_process_beneath(root, child_path(path, child), test, budget);
         });
}

bool any_step(int root, const JobGroup& group, const std::function<bool(const StepGroup&)>& test) {
  const auto names = list_directory(group.path, EntryKind::directory, root);
  return names && std::ranges::any_of(*names, [&](const std::string& name) {
           const auto step = match_step(group, name);
           return step && test(*step);
         });
}

// The rest of the first entry that starts with `start`.
std::string_view entry_after(std::string_view entries, char separator, std::string_view start) {
  while (!entries.empty()) {
    const std::string_view entry = take_until(entries, separator);
    if (entry.starts_with(start)) return entry.substr(start.size());
  }
  return {};
}

// A slot's cgroup may hold the starter, which is root's but acts as HTCondor's own user.
std::optional<uid_t> owner_of_slot(int root, const std::string& path, pid_t& process) {
  std::optional<uid_t> owner;
  const PidTest is_really_a_users = [&](pid_t pid) {
    const std::string status = pid > 0 ? read_proc(pid, "status").value_or("") : "";
    std::string_view uids = entry_after(status, '\n', "Uid:\t");
    owner = parse_number<uid_t>(take_until(uids, '\t'));
    process = pid;
    return owner.value_or(0) != 0;
  };
  int budget = kMostGroupsSearched;
  return any_process_beneath(root, path, is_really_a_users, budget) ? owner : std::nullopt;
}

}  // namespace

JobGroup OpenParent::enter(int root, const JobGroup& group) {
  if (std::string path = parent_path(group.path); root != root_ || path != path_) {
    root_ = root;
    path_ = std::move(path);
    directory_ = open_directory(path_, root).value_or(Fd());
    has_cpuset_ = ::faccessat(get(), "cpuset.cpus", F_OK, 0) == 0;
  }
  return {.layout = group.layout, .path = group.path.substr(group.path.rfind('/') + 1)};
}

bool is_populated(int root, const std::string& path) {
  int budget = kMostGroupsSearched;
  return any_process_beneath(
             root, path, [](pid_t) { return true; }, budget) ||
         budget < 0;
}

std::optional<uid_t> owner_of_processes(int root, const JobGroup& group) {
  if (pid_t process = 0; group.layout->is_reused()) return owner_of_slot(root, group.path, process);
  std::optional<uid_t> owner;
  const PidTest is_a_users = [&](pid_t pid) {
    struct stat status {};
    if (::stat(concat("/proc/", pid).c_str(), &status) != 0) return false;
    owner = status.st_uid;
    return status.st_uid != 0;
  };
  int budget = kMostGroupsSearched;
  const Layout& layout = *group.layout;
  if (layout.step_tasks.empty()) {
    any_process_beneath(root, group.path, is_a_users, budget);
    return owner;
  }
  // Most jobs have a batch script, which saves three listings.
  const std::string script =
      concat(group.path, '/', layout.step_prefix, "batch/", layout.step_tasks, "/task_0");
  if (any_first_process(root, script, is_a_users)) return owner;
  any_step(root, group, [&](const StepGroup& step) {
    const auto before = owner;
    if (any_process_beneath(root, step.path, is_a_users, budget)) return true;
    if (step.step == "extern") owner = before;  // root's placeholder runs in everyone's
    return false;
  });
  return owner;
}

std::optional<std::string> number_in_title(int root, const JobGroup& group) {
  std::optional<std::string> number;
  const PidTest has_title = [&](pid_t pid) {
    constexpr std::string_view kTitle = "slurmstepd: [";
    const std::string command = pid > 0 ? read_proc(pid, "cmdline").value_or("") : "";
    if (!command.starts_with(kTitle)) return false;
    std::string_view rest = std::string_view(command).substr(kTitle.size());
    if (const auto id = parse_number<uint32_t>(take_until(rest, '.'))) number = concat(*id);
    return number.has_value();
  };
  any_step(root, group, [&](const StepGroup& step) {
    return any_first_process(root, child_path(parent_path(step.path), "slurm"), has_title);
  });
  return number;
}

std::optional<JobInfo> facts_in_own_ads(int root, const JobGroup& group) {
  pid_t process = 0;
  if (::geteuid() == 0 || owner_of_slot(root, group.path, process) != ::geteuid()) return {};
  const std::string environment = read_proc(process, "environ").value_or("");
  const auto ad_in = [&](std::string_view variable) {
    return read_file(std::string(entry_after(environment, '\0', variable)), 1 << 20).value_or("");
  };
  const std::string job = ad_in("_CONDOR_JOB_AD=");
  const auto cluster = parse_number<uint32_t>(entry_after(job, '\n', "ClusterId = "));
  const auto member = parse_number<uint32_t>(entry_after(job, '\n', "ProcId = "));
  if (!cluster || !member) return std::nullopt;
  std::string_view name = entry_after(job, '\n', "JobBatchName = \"");
  if (name.ends_with('"')) name.remove_suffix(1);
  return JobInfo{
      .id = concat(*cluster, '.', *member),
      .name = std::string(name),
      .cores = parse_number<uint32_t>(entry_after(ad_in("_CONDOR_MACHINE_AD="), '\n', "Cpus = "))};
}

std::optional<uint32_t> cores_in_weight(int root, const std::string& path, unsigned machine_cores) {
  const auto number_in = [&](const char* file) {
    return parse_number<uint32_t>(trim(read_file(path + file, 32, root).value_or("")));
  };
  auto weight = number_in("/cpu.weight");
  // v2 refuses the weight of more than 100 cores, and then keeps its default of 100.
  if (weight == 100U && machine_cores > 100) return std::nullopt;
  if (!weight) weight = number_in("/cpu.shares");
  return weight && *weight > 0 && *weight % 100 == 0 ? std::optional(*weight / 100) : std::nullopt;
}

std::optional<uint32_t> cores_in_cpuset(int root, const std::string& path) {
  const auto file = open_file(path + "/cpuset.cpus", O_RDONLY | O_NONBLOCK, root);
  std::array<char, 8192> buffer;
  const std::string_view text = file ? reread(*file, buffer, "").value_or("") : "";
  return text.ends_with('\n') ? count_cpus(text) : std::nullopt;
}

std::optional<uint32_t> count_cpus(std::string_view list) {
  uint32_t count = 0;
  for (list = trim(list); !list.empty();) {
    std::string_view range = take_until(list, ',');
    const auto first = parse_number<uint16_t>(take_until(range, '-'));
    const auto last = range.empty() ? first : parse_number<uint16_t>(range);
    if (!first || !last || *last < *first) return std::nullopt;
    count += *last - *first + 1;
  }
  return count > 0 ? std::optional(count) : std::nullopt;
}

}  // namespace cputally
