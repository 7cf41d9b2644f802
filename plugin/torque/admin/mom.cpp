#include "plugin/torque/admin/mom.h"

#include <cstdlib>
#include <filesystem>

#include "admin/program.h"
#include "core/file.h"
#include "plugin/torque/common/mom_config.h"
#include "plugin/torque/common/settings.h"

namespace cputally::torque {
namespace {

constexpr size_t kLargestProgram = size_t{1} << 30;

// What follows `label` on the first line of `text` that starts with it.
std::string_view labelled(std::string_view text, std::string_view label) {
  while (!text.empty()) {
    const std::string_view line = trim(take_until(text, '\n'));
    if (line.starts_with(label)) return trim(line.substr(label.size()));
  }
  return {};
}

// From ldd's "libresource_plugin.so => /usr/local/lib/libresource_plugin.so (0x...)".
Result<std::string> linked_plugin(const std::string& program) {
  const auto libraries = admin::output_of({.arguments = {"ldd", program}});
  if (!libraries) return pass(libraries);
  const std::string_view line = labelled(*libraries, "libresource_plugin");
  const size_t start = line.find('/');
  if (start == std::string_view::npos) {
    return fail(program, " cannot find its libresource_plugin.so. Put one where the loader looks; ",
                "cputally installs one in its module folder, under torque/.");
  }
  return std::string(line.substr(start, line.rfind(" (") - start));
}

}  // namespace

Result<Mom> Mom::find() {
  std::vector<std::string> folders{"/usr/local/sbin", "/usr/sbin"};
  if (const char* prefix = std::getenv("TORQUE_PREFIX")) {
    folders.insert(folders.begin(), concat(prefix, "/sbin"));
  }
  Mom mom{.program = admin::find_program("pbs_mom", folders).value_or("")};
  const std::string code = read_file(mom.program, kLargestProgram).value_or("");
  const auto has = [&](std::string_view text) { return code.find(text) != std::string::npos; };
  // OpenPBS has a pbs_mom too, which must not be run to ask.
  if (!has("buildcflags:")) {
    return Failure(
        Error{"found no pbs_mom of Torque's. Run this on a compute node, with "
              "TORQUE_PREFIX set if pbs_mom is not on PATH.",
              ENOENT});
  }
  mom.has_cgroups = has("/cpuacct.usage");
  // The name holds the types of the arguments: a Torque built with another std::string has another.
  if (has("_Z20report_job_resourcesRKNSt7__cxx11")) {
    const auto plugin = linked_plugin(mom.program);
    if (!plugin) return pass(plugin);
    mom.plugin = *plugin;
  }

  const auto about = admin::output_of({.arguments = {mom.program, "--about"}});
  if (!about) return fail(about.error().message);
  const char* home = std::getenv("PBSMOMHOME");
  mom.home = home != nullptr ? home : labelled(*about, "serverhome:");
  while (mom.home.ends_with('/')) mom.home.pop_back();
  mom.version = labelled(*about, "version:");
  mom.script_is_argument =
      labelled(*about, "configure:").find("--enable-shell-use-argv") != std::string_view::npos;
  std::error_code unreadable;
  if (!mom.home.starts_with('/') ||
      !std::filesystem::is_directory(mom.home + "/mom_priv", unreadable)) {
    return Failure(Error{concat(mom.home, " has no mom_priv. Run this on a compute node, with ",
                                "PBSMOMHOME set if pbs_mom is given another home."),
                         ENOENT});
  }
  return mom;
}

std::optional<pid_t> Mom::running() const {
  const std::string lock = read_file(lock_path(home), 64).value_or("");
  const auto pid = parse_number<pid_t>(lock.substr(0, lock.find('\n')));
  if (!pid || *pid <= 1) return std::nullopt;
  std::error_code gone;
  const auto path = std::filesystem::read_symlink(concat("/proc/", *pid, "/exe"), gone);
  return path.filename().string().starts_with("pbs_mom") ? pid : std::nullopt;
}

bool Mom::needs_restart() const {
  const auto pid = running();
  if (!pid) return false;
  if (!has_cgroups && is_newer_than_mom(since_path(home), home)) return true;
  if (plugin.empty()) return false;
  // The kernel adds " (deleted)" to the name of a file that has been replaced.
  const auto maps = read_file(concat("/proc/", *pid, "/maps"), 64 << 20);
  return maps && maps->find(plugin.substr(plugin.rfind('/')) + '\n') == std::string::npos;
}

bool server_lacks_plugins(const Mom& mom) {
  const std::string server = std::filesystem::path(mom.program).replace_filename("pbs_server");
  const std::string about = admin::output_of({.arguments = {server, "--about"}}).value_or("");
  return !about.empty() && about.find("resource-plugin") == std::string::npos &&
         about.find("resource_plugin") == std::string::npos;
}

}  // namespace cputally::torque
