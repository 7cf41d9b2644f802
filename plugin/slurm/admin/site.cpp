#include "plugin/slurm/admin/site.h"

#include <glob.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "admin/program.h"
#include "admin/site_file.h"

namespace cputally::slurm {
namespace {

constexpr int kMostConfFiles = 1000;
constexpr const char* kConfiglessLink = "/run/slurm/conf";

std::string beside(const std::string& file, const std::string& name) {
  return std::filesystem::path(file).parent_path() / name;
}

void read_setting(std::string_view line, SlurmConf& conf) {
  const std::string key = lower_case(trim(take_until(line, '=')));
  line = trim(line);
  const bool is_quoted = line.starts_with('"');
  line.remove_prefix(is_quoted ? 1 : 0);
  conf.values[key] = line.substr(0, line.find_first_of(is_quoted ? "\"" : " \t"));
}

Status read_conf(const std::string& path, SlurmConf& conf, int& files) {
  if (++files > kMostConfFiles) return fail(path, ": its Include lines go round in a circle");
  const auto file = admin::SiteFile::load(path);
  if (!file) return pass(file);
  std::string joined;
  for (std::string_view physical : file->lines()) {
    joined += trim(take_until(physical, '#'));
    if (joined.ends_with('\\')) {
      joined.pop_back();
      continue;
    }
    const std::string line = std::exchange(joined, "");
    if (lower_case(line.substr(0, line.find_first_of(" \t"))) != "include") {
      read_setting(line, conf);
      continue;
    }
    std::string pattern(trim(std::string_view(line).substr(std::size("include") - 1)));
    if (const size_t at = pattern.find("%c"); at != std::string::npos) {
      pattern.replace(at, 2, lower_case(conf.value("ClusterName")));
    }
    for (const std::string& included : included_files(path, pattern)) {
      if (Status read = read_conf(included, conf, files); !read) return read;
    }
  }
  return {};
}

}  // namespace

std::vector<std::string> included_files(const std::string& from, const std::string& pattern) {
  glob_t matches{};
  std::vector<std::string> files;
  if (!pattern.empty() && ::glob(beside(from, pattern).c_str(), 0, nullptr, &matches) == 0) {
    files.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  }
  ::globfree(&matches);
  return files;
}

Result<SlurmConf> SlurmConf::load(const std::string& path) {
  if (::access(path.c_str(), R_OK) != 0) return fail_errno("cannot read ", path);
  SlurmConf conf{.path = path};
  int files = 0;
  if (const Status read = read_conf(path, conf, files); !read) return pass(read);
  return conf;
}

std::string SlurmConf::value(const std::string& key) const {
  const auto found = values.find(lower_case(key));
  return found != values.end() ? found->second : "";
}

std::string SlurmConf::plugstack() const {
  const std::string named = value("PlugStackConfig");
  return beside(path, named.empty() ? "plugstack.conf" : named);
}

bool SlurmConf::serves_configless() const {
  return lower_case(value("SlurmctldParameters")).find("enable_configless") != std::string::npos;
}

bool SlurmConf::is_fetched_copy() const {
  const auto folder = std::filesystem::path(path).parent_path();
  return folder == kConfiglessLink || folder.filename() == "conf-cache";
}

std::optional<std::string> find_slurm_program(const std::string& name) {
  if (auto found = admin::find_program(name)) return found;
  return admin::find_program(name, {"/usr/sbin", "/usr/local/sbin", "/usr/local/bin"});
}

std::optional<std::string> find_slurm_conf() {
  if (const char* named = std::getenv("SLURM_CONF"); named != nullptr && *named != '\0') {
    return std::filesystem::absolute(named);
  }
  std::vector<std::string> folders{"/etc/slurm", "/etc/slurm-llnl", kConfiglessLink};
  if (const auto scontrol = find_slurm_program("scontrol")) {
    // A Slurm built from source keeps it in PREFIX/etc.
    const auto prefix = std::filesystem::path(*scontrol).parent_path().parent_path();
    if (prefix != "/") folders.insert(folders.begin(), prefix / "etc");
  }
  for (const std::string& folder : folders) {
    if (::access((folder + "/slurm.conf").c_str(), F_OK) == 0) return folder + "/slurm.conf";
  }
  return std::nullopt;
}

std::optional<Release> installed_release() {
  // The clients look for a controller before they print their version, so they come last.
  for (const char* name : {"slurmd", "slurmctld", "sinfo"}) {
    const auto program = find_slurm_program(name);
    if (!program) continue;
    const std::string said = admin::output_of({.arguments = {*program, "-V"}}).value_or("");
    std::string_view rest = said;  // "slurm-wlm 22.05.8"
    take_until(rest, ' ');
    const auto year = parse_number<unsigned>(take_until(rest, '.'));
    const auto month = parse_number<unsigned>(take_until(rest, '.'));
    if (year && month) return Release{*year, *month};
  }
  return std::nullopt;
}

}  // namespace cputally::slurm
