// Torque's part of `cputally setup` and `cputally doctor`.
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "plugin/torque/admin/setup.h"
#include "plugin/torque/common/settings.h"

namespace cputally::torque {
namespace {

using admin::Context;
using admin::Finding;
using admin::Verdict;

constexpr const char* kSetUp = "cputally setup torque";

Finding check_join(const std::string& path) {
  struct stat file {};
  struct statvfs disk {};
  if (::stat(path.c_str(), &file) != 0 || file.st_uid != 0 || (file.st_mode & S_ISUID) == 0) {
    return {Verdict::failure, concat(path, " is not setuid root, so TM tasks are not measured"),
            concat("chown root ", path, " && chmod 4755 ", path)};
  }
  if (::statvfs(path.c_str(), &disk) == 0 && (disk.f_flag & ST_NOSUID) != 0) {
    return {Verdict::failure, concat(path, " is on a nosuid mount, so TM tasks are not measured"),
            ""};
  }
  return {Verdict::ok, "TM tasks enter their job's cgroup through cputally-join", ""};
}

Finding check_plugin(const Mom& mom, const admin::Installation& installed) {
  if (mom.plugin.empty()) {
    return {Verdict::ok, "Torque takes no plug-in: figures go to the journal and the job's comment",
            ""};
  }
  if (mom.plugin == installed_plugin(installed)) {
    return {Verdict::warning,
            concat("pbs_mom is linked with ", mom.plugin, " itself, and will not start without it"),
            ""};
  }
  return {Verdict::ok, "the resource plug-in fills in resources_used.cput_user and cput_sys", ""};
}

std::vector<Finding> check_torque(const Context& context) {
  const auto mom = Mom::find();
  if (!mom && mom.error().code == ENOENT) return {};
  if (!mom) return {{Verdict::failure, mom.error().message, ""}};
  if (::access(hook_path(mom->home).c_str(), F_OK) != 0) {
    return {{Verdict::warning, concat("Torque ", mom->version, " is not set up"), kSetUp}};
  }
  if (::geteuid() != 0) {
    return {{Verdict::warning, "only root can read Torque's prologues", "sudo cputally doctor"}};
  }
  const auto plan = plan_setup(context.installed, *mom);
  if (!plan) return {{Verdict::failure, plan.error().message, ""}};
  std::vector<Finding> findings;
  for (const admin::Change& change : plan->changes) {
    findings.push_back(
        {Verdict::failure, "Torque's setup has yet to " + change.description, kSetUp});
  }
  if (mom->needs_restart()) {
    findings.push_back({Verdict::warning, "pbs_mom has not been restarted since Torque's setup",
                        "systemctl restart pbs_mom"});
  }
  if (!findings.empty()) return findings;
  return {{Verdict::ok, concat("Torque ", mom->version, " is set up in ", mom->home), ""},
          mom->has_cgroups ? Finding{Verdict::ok, "Torque's own cgroups are read", ""}
                           : check_join(installed_join(context.installed)),
          check_plugin(*mom, context.installed)};
}

const admin::Registration kTorque({
    .name = "torque",
    .install =
        [](const Context& context) {
          return Mom::find().and_then(
              [&](const Mom& mom) { return plan_setup(context.installed, mom); });
        },
    .remove = [](const Context&) { return Mom::find().and_then(plan_removal); },
    .print = [](const Context& context) -> Result<std::string> {
      return bare_lines(context.installed, Mom::find().value_or(Mom()));
    },
    .check = check_torque,
    // There is no place for a figure without the plug-in, nor for any node's but the first.
    .records_every_figure = false,
});

}  // namespace
}  // namespace cputally::torque
