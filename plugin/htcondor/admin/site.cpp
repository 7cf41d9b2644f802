#include "plugin/htcondor/admin/site.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "admin/program.h"

namespace cputally::htcondor {
namespace {

constexpr const char* kConfigVal = "condor_config_val";

// The list has headings, and beneath them one indented file a line.
std::vector<std::string> files_in(std::string_view listing) {
  std::vector<std::string> files;
  while (!listing.empty()) {
    const std::string_view line = take_until(listing, '\n');
    if (line.starts_with('\t') && trim(line).starts_with('/') && !trim(line).ends_with('|')) {
      files.emplace_back(trim(line));
    }
  }
  return files;
}

}  // namespace

Result<std::string> knob(const std::string& name, const std::string& daemon) {
  const auto asked = admin::run_program({.arguments = {kConfigVal, "-subsystem", daemon, name}});
  if (!asked) return pass(asked);
  if (asked->status == 0) return std::string(trim(asked->output));
  if ((asked->output + asked->errors).find("Not defined") != std::string::npos) return "";
  return fail(kConfigVal, ' ', name, " failed: ", trim(asked->errors));
}

Result<Site> Site::find() {
  if (!admin::find_program(kConfigVal)) {
    return fail("HTCondor is not on this host: there is no ", kConfigVal, " on PATH");
  }
  const auto listing = admin::output_of({.arguments = {kConfigVal, "-config"}});
  if (!listing) return pass(listing);
  Site site{.sources = files_in(*listing)};
  if (site.sources.empty()) return fail("HTCondor has no configuration file; set CONDOR_CONFIG");
  site.folder = std::filesystem::path(site.sources.front()).replace_filename("cputally");
  std::erase_if(site.sources, [&](const std::string& source) {
    // LOCAL_CONFIG_FILE is listed even if there is no such file.
    return !std::filesystem::exists(source) || source.starts_with(site.folder + '/') ||
           source.ends_with("/cputally/htcondor.conf");
  });

  const auto directories = knob("LOCAL_CONFIG_DIR");
  if (!directories) return pass(directories);
  const std::string last = directories->substr(directories->find_last_of(", \t") + 1);
  if (!last.empty() && std::filesystem::is_directory(last)) {
    site.drop_in = std::filesystem::path(last) / "zz-cputally.conf";
  }
  return site;
}

bool host_suits_its_cgroups() {
  const auto has = [](const char* name) {
    return ::access(concat("/sys/fs/cgroup/", name).c_str(), F_OK) == 0;
  };
  return has("cgroup.procs") || (has("cpu,cpuacct") && has("memory") && has("freezer"));
}

}  // namespace cputally::htcondor
