#include "plugin/torque/admin/setup.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include <filesystem>

#include "admin/program.h"
#include "admin/site_file.h"
#include "core/file.h"
#include "plugin/torque/admin/scripts.h"
#include "plugin/torque/common/mom_config.h"
#include "plugin/torque/common/protocol.h"
#include "plugin/torque/common/settings.h"

namespace cputally::torque {
namespace {

using admin::Installation;
using admin::Plan;
using admin::SiteFile;

constexpr size_t kLargestCopy = size_t{1} << 30;
constexpr size_t kLongestConfigLine = 117;  // pbs_mom breaks a longer one in two

std::string installed_program(const Installation& installed) {
  return installed.libexec_dir + "/cputally-torque";
}
std::string installed_starter(const Installation& installed) {
  return installed.libexec_dir + "/cputally-torque-starter";
}
std::string starter_line(const Mom& mom) { return "$job_starter " + starter_path(mom.home); }

// The starter that pbs_mom would take without us: the last one named that it can run.
std::string sites_starter(const SiteFile& config, const Mom& mom) {
  std::string found;
  for (const std::string& line : config.lines()) {
    const std::string path(directive_on(line, "job_starter").value_or(""));
    if (path != starter_path(mom.home) && ::access(path.c_str(), X_OK) == 0) found = path;
  }
  return found;
}

void erase_our_starter(SiteFile& config, const Mom& mom) {
  config.erase_if([&](std::string_view line) {
    return directive_on(line, "job_starter") == starter_path(mom.home);
  });
}

Settings settings_for(const Installation& installed, const Mom& mom, const SiteFile& file) {
  const MomConfig config(file.text());
  const auto prefix = std::filesystem::path(mom.program).parent_path().parent_path();
  return {.has_plugin = !mom.plugin.empty(),
          .has_cgroups = mom.has_cgroups,
          .qalter = admin::find_program("qalter", {prefix / "bin"}).value_or(""),
          .join = installed_join(installed),
          .site_starter = sites_starter(file, mom),
          .script_is_argument = mom.script_is_argument,
          .no_login_batch = !config.flag("source_login_batch", true),
          .no_login_interactive = !config.flag("source_login_interactive", true)};
}

Status check_starter_is_safe(const Installation& installed, const Mom& mom, const SiteFile& file) {
  const MomConfig config(file.text());
  if (config.flag("job_starter_run_privileged", false)) {
    return fail(file.path(), " sets $job_starter_run_privileged, which would run our starter as ",
                "root in the job's environment. Unset it, or build Torque with --enable-cgroups.");
  }
  if (config.value("checkpoint_run_exe") && sites_starter(file, mom).empty()) {
    return fail(file.path(), " sets $checkpoint_run_exe, which pbs_mom skips once it has a ",
                "$job_starter. Unset it, or build Torque with --enable-cgroups.");
  }
  if (starter_line(mom).size() > kLongestConfigLine || mom.home.find('#') != std::string::npos) {
    return fail("pbs_mom cannot read the line \"", starter_line(mom),
                "\". Give it a shorter home.");
  }
  if (::access(installed_join(installed).c_str(), X_OK) != 0) {
    return fail(installed_join(installed), " is missing, and TM tasks need it to enter their ",
                "job's cgroup. Install cputally's join component.");
  }
  return {};
}

bool is_our_plugin(std::string_view code) { return code.find(kRunDirectory) != std::string::npos; }

Status plan_plugin(Plan& plan, const Installation& installed, const Mom& mom) {
  const auto ours = read_file(installed_plugin(installed), kLargestCopy);
  const auto present = read_file(mom.plugin, kLargestCopy);
  if (!ours || !present) return pass(ours ? present : ours);
  if (*present == *ours) return {};
  if (server_lacks_plugins(mom)) {
    return fail("the pbs_server beside ", mom.program,
                " was built without --with-resource-plugin, ",
                "and would drop cput and walltime from its records. Rebuild it with that option.");
  }
  if (!is_our_plugin(*present)) {
    const std::string kept = site_plugin_path(mom.plugin);
    plan.changes.push_back({concat("keep the site's plug-in as ", kept, ", which ours calls"),
                            [from = mom.plugin, kept]() -> Status {
                              ::unlink(kept.c_str());
                              if (::link(from.c_str(), kept.c_str()) == 0) return {};
                              return fail_errno(kept);
                            }});
  }
  plan.changes.push_back({concat("write ", mom.plugin), [path = mom.plugin, code = *ours] {
                            return replace_file(path, code, 0755);
                          }});
  plan.notes.emplace_back(
      "pbs_server must have been built --with-resource-plugin too, or its accounting records lose "
      "cput and walltime.");
  return {};
}

Status plan_our_folder(Plan& plan, const Installation& installed, const Mom& mom,
                       const SiteFile& config) {
  const auto starter = read_file(installed_starter(installed), kLargestCopy);
  if (!starter) return fail(starter.error().message, ". Install cputally's torque component.");
  Status planned = plan_content(plan, settings_path(mom.home),
                                settings_for(installed, mom, config).text(), 0644);
  if (planned && !mom.has_cgroups)
    planned = plan_content(plan, starter_path(mom.home), *starter, 0755);
  if (!planned) return planned;
  return plan_content(plan, hook_path(mom.home), hook_text(mom.home, installed_program(installed)),
                      0700);
}

}  // namespace

Result<Plan> plan_setup(const Installation& installed, const Mom& mom) {
  struct statvfs disk {};
  if (::statvfs(mom.home.c_str(), &disk) == 0 && (disk.f_flag & ST_NOEXEC) != 0) {
    return fail(
        mom.home,
        " is mounted noexec, so a prologue there would fail every job. Remount it with exec.");
  }
  auto config = SiteFile::load(config_path(mom.home));
  if (!config) return pass(config);
  Plan plan{.notes = {"Run this on every compute node. Jobs that are running now get no figure."}};
  Status planned = mom.has_cgroups ? Status() : check_starter_is_safe(installed, mom, *config);
  if (planned) planned = plan_our_folder(plan, installed, mom, *config);
  if (planned && !mom.plugin.empty()) planned = plan_plugin(plan, installed, mom);
  if (!planned) return pass(planned);

  if (mom.has_cgroups) {
    erase_our_starter(*config, mom);
    plan_save(plan, *config, concat("take our $job_starter out of ", config->path()));
  } else if (MomConfig(config->text()).value("job_starter") != starter_path(mom.home)) {
    // The last such line wins, so the site's can stay.
    erase_our_starter(*config, mom);
    config->append(starter_line(mom));
    plan.changes.push_back(
        {concat("note the time in ", since_path(mom.home)),
         [path = since_path(mom.home)] { return replace_file(path, "", 0644); }});
    plan_save(plan, *config, concat("add '", starter_line(mom), "' to ", config->path()));
    plan.notes.push_back(concat("A job with a root directory of its own (qsub -D) now needs ",
                                starter_path(mom.home), " inside it."));
  }
  if (planned = plan_hooking(plan, mom.home); !planned) return pass(planned);
  if (mom.needs_restart() || (mom.running() && !plan.changes.empty())) {
    plan.notes.emplace_back(
        "Restart pbs_mom to put this in force (a reload is not enough). Running jobs go on, but "
        "Torque then takes their exit status for 0.");
  }
  if (mom.plugin.empty()) {
    plan.notes.emplace_back(
        "This Torque was built without --with-resource-plugin. Figures go to the journal, and to "
        "the job's comment if root on this node is one of the server's operators.");
  }
  return plan;
}

Result<Plan> plan_removal(const Mom& mom) {
  auto config = SiteFile::load(config_path(mom.home));
  if (!config) return pass(config);
  Plan plan{
      .notes = {"Run this on every compute node. Jobs that are running now get no journal line."}};
  if (const Status planned = plan_unhooking(plan, mom.home); !planned) return pass(planned);
  erase_our_starter(*config, mom);
  plan_save(plan, *config, concat("take our $job_starter out of ", config->path()));
  plan_delete(plan, hook_path(mom.home));

  if (is_our_plugin(read_file(mom.plugin, kLargestCopy).value_or(""))) {
    const std::string kept = site_plugin_path(mom.plugin);
    if (::access(kept.c_str(), F_OK) == 0) {
      plan.changes.push_back({concat("move ", kept, " back"), [kept, to = mom.plugin]() -> Status {
                                if (::rename(kept.c_str(), to.c_str()) == 0) return {};
                                return fail_errno(kept);
                              }});
      plan.notes.emplace_back("pbs_mom keeps our plug-in, idle, until it is restarted.");
    } else {
      plan.notes.push_back(concat(mom.plugin, " stays, idle: pbs_mom cannot start without one."));
    }
  }

  if (mom.running() && ::access(starter_path(mom.home).c_str(), F_OK) == 0 &&
      (config->edited() || is_newer_than_mom(config->path(), mom.home))) {
    plan.notes.push_back(concat(our_folder(mom.home),
                                " must stay until pbs_mom is restarted: it still starts jobs "
                                "through it, unmeasured. Then run this again to delete it."));
    return plan;
  }
  if (::access(our_folder(mom.home).c_str(), F_OK) == 0) {
    plan.changes.push_back({concat("delete ", our_folder(mom.home)), [home = mom.home]() -> Status {
                              ::unlink(starter_path(home).c_str());
                              ::unlink(settings_path(home).c_str());
                              ::unlink(since_path(home).c_str());
                              if (::rmdir(our_folder(home).c_str()) == 0) return {};
                              return fail_errno(our_folder(home));
                            }});
  }
  return plan;
}

std::string bare_lines(const Installation& installed, const Mom& mom) {
  const SiteFile config = SiteFile::load(config_path(mom.home)).value_or(SiteFile());
  std::string lines = concat(
      "# ", settings_path(mom.home), ", mode 0644:\n", settings_for(installed, mom, config).text(),
      "\n# ", hook_path(mom.home), ", mode 0700:\n",
      hook_text(mom.home, installed_program(installed)), "\n# The second line of ", mom.home,
      "/mom_priv/{prologue,epilogue}{,.parallel}:\n", hook_line(mom.home), '\n');
  if (!mom.has_cgroups) {
    lines += concat("\n# A copy of ", installed_starter(installed), ", named last in ",
                    config_path(mom.home), ":\n", starter_line(mom), '\n');
  }
  return concat(lines,
                "\n# If pbs_mom is linked with a resource plug-in, a copy of this in its place:\n",
                installed_plugin(installed), '\n');
}

}  // namespace cputally::torque
