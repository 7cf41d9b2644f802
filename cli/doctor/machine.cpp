// The configuration, the cgroups and the kernel.
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "admin/program.h"
#include "cli/doctor/checks.h"
#include "node/census.h"

namespace cputally::cli {
namespace {

using admin::shell_quoted;

bool others_can_write(const struct stat& status) {
  return status.st_uid != 0 || (status.st_mode & S_IWOTH) != 0;
}

Findings check_state_directory(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return {};
  if (!S_ISDIR(status.st_mode)) {
    return {{Verdict::failure, path + " is not a directory", "rm " + path}};
  }
  if (others_can_write(status)) {
    return {{Verdict::failure, path + " can be written without root, so figures can be forged",
             concat("chown root ", path, " && chmod 755 ", path)}};
  }
  if ((status.st_mode & S_IROTH) == 0 || (status.st_mode & S_IXOTH) == 0) {
    return {{Verdict::warning, path + " is closed to users, who then miss facts of their jobs",
             "chmod 755 " + path}};
  }
  return {};
}

}  // namespace

Status check_room(std::string path) {
  struct statvfs system {};
  while (::statvfs(path.c_str(), &system) != 0) {
    if ((errno != ENOENT && errno != EACCES) || path == "/") return fail_errno(path);
    path.resize(std::max<size_t>(path.rfind('/'), 1));
  }
  if ((system.f_flag & ST_RDONLY) != 0) return fail_with(EROFS, path);
  if ((system.f_blocks > 0 && system.f_bfree == 0) || (system.f_files > 0 && system.f_ffree == 0)) {
    return fail_with(ENOSPC, path);
  }
  if (::geteuid() == 0 && ::access(path.c_str(), W_OK) != 0) return fail_errno(path);
  return {};
}

Findings check_configuration(const std::optional<std::string>& path) {
  const std::string file = path.value_or(kConfigPath);
  if (const auto config = load_config(path); !config) {
    if (config.error().code == EACCES && ::geteuid() != 0) {
      return {{Verdict::warning, config.error().message, "sudo cputally doctor"}};
    }
    return {{Verdict::failure, "nothing is measured: " + config.error().message,
             "${EDITOR:-vi} " + shell_quoted(file)}};
  }
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return {{Verdict::ok, concat("defaults; no ", file)}};
  if (!path && others_can_write(status)) {
    return {{Verdict::warning, file + " can be written without root",
             concat("chown root ", file, " && chmod 644 ", file)}};
  }
  return {{Verdict::ok, file}};
}

Findings check_hierarchy(Node& node) {
  Cgroups& cgroups = node.cgroups();
  const Hierarchy* v1 = cgroups.get(CgroupVersion::v1);
  const Hierarchy* v2 = cgroups.v2_is_mounted() ? cgroups.get(CgroupVersion::v2) : nullptr;
  if (v1 == nullptr && v2 == nullptr) {
    return {{Verdict::failure, "no cgroup2 or cpuacct hierarchy is mounted",
             "mount -t cgroup2 cgroup2 /sys/fs/cgroup"}};
  }
  std::string text = v2 != nullptr ? "v2 at " + v2->place() : "";
  if (v1 != nullptr) text += concat(v2 != nullptr ? ", " : "", "v1 at ", v1->place());
  if (node.config().hierarchy != HierarchyChoice::v1) return {{Verdict::ok, text}};

  const std::string use_auto = concat("sed -i '/^hierarchy:/d' ", kConfigPath);
  if (v1 == nullptr) {
    return {{Verdict::failure, "\"hierarchy: v1\" is set, but cpuacct is not mounted", use_auto}};
  }
  if (cgroups.cpuacct_is_shared()) {
    return {{Verdict::warning,
             concat("\"hierarchy: v1\" makes groups in ", v1->place(),
                    ", where they can change a job's share of the CPU"),
             use_auto}};
  }
  return {{Verdict::ok, text + "; set to use v1"}};
}

Findings check_permissions(Node& node) {
  Findings found;
  Cgroups& cgroups = node.cgroups();
  const bool uses_v2 = cgroups.v2_is_mounted() && node.config().hierarchy != HierarchyChoice::v1;
  const Hierarchy* hierarchy = cgroups.get(uses_v2 ? CgroupVersion::v2 : CgroupVersion::v1);
  if (const Status room = hierarchy != nullptr ? check_room(hierarchy->place()) : Status(); !room) {
    found.push_back({Verdict::failure, "no cgroup can be made in " + room.error().message,
                     "mount -o remount,bind,rw " + shell_quoted(hierarchy->place())});
  }
  for (const std::string& path : {concat(kStateDirectory), concat(kStateDirectory, "/jobs")}) {
    for (Finding& finding : check_state_directory(path)) found.push_back(std::move(finding));
  }
  if (const Status room = check_room(concat(kStateDirectory, "/jobs")); !room) {
    found.push_back({Verdict::failure, "no state can be kept in " + room.error().message,
                     room.error().code == ENOSPC ? "du -xsh /run/* | sort -h | tail"
                                                 : "mount -o remount,rw /run"});
  }
  if (found.empty() && hierarchy != nullptr) {
    found.push_back({Verdict::ok, concat("root can make cgroups, and write ", kStateDirectory)});
  }
  return found;
}

Findings check_ticks() {
  const std::string text = read_file("/sys/devices/system/cpu/nohz_full", 4096).value_or("");
  const std::string_view cpus = trim(text);
  if (cpus.empty() || cpus == "(null)") return {{Verdict::ok, "off"}};
  return {{Verdict::warning,
           concat("on for CPUs ", cpus,
                  ": totals are exact, but polling (top, metrics) can skew the running split, and "
                  "the final one in a cgroup that the scheduler made"),
           "systemctl disable --now cputally-metrics.timer"}};
}

Findings check_jobs() {
  auto census = Census::open({});
  if (!census) return {};  // the hierarchy's check has said why
  if (const Status swept = census->sweep(); !swept) {
    return {{Verdict::failure, swept.error().message}};
  }
  size_t doubtful = 0;
  std::string example;
  for (const LiveJob* job : census->jobs()) {
    // Between two steps, and as it ends, a sound job loses its cgroup too.
    const Gap gap = job->usage ? job->usage->gap : Gap::unreadable;
    if (gap == Gap::none || gap == Gap::cgroup_lost) continue;
    if (doubtful++ == 0) example = concat(describe(job->info), ": ", job->problem);
  }
  const size_t count = census->jobs().size();
  if (doubtful == 0) return {{Verdict::ok, concat(count, " running")}};
  return {{Verdict::warning,
           concat(doubtful, " of ", count, " running without a full figure; ", example),
           "cputally jobs --all"}};
}

}  // namespace cputally::cli
