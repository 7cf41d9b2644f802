#include "plugin/pbs/admin/site.h"

#include <cstdlib>

#include "admin/site_file.h"

namespace cputally::pbs {

std::string value_of(const Attributes& attributes, std::string_view name) {
  const auto found = attributes.find(name);
  return found == attributes.end() ? "" : found->second;
}

Result<Attributes> read_assignments(const std::string& path) {
  const auto file = admin::SiteFile::load(path);
  if (!file) return pass(file);
  if (!file->exists()) return fail_with(ENOENT, path);
  Attributes assignments;
  for (std::string_view line : file->lines()) {
    const std::string name(trim(take_until(line, '=')));
    assignments[name] = trim(line);
  }
  return assignments;
}

Result<Site> find_site() {
  const char* named = std::getenv("PBS_CONF_FILE");
  const auto conf = read_assignments(named != nullptr ? named : "/etc/pbs.conf");
  if (!conf) return pass(conf);
  const auto setting = [&](const char* name) {
    const char* overriding = std::getenv(name);
    return overriding != nullptr ? overriding : value_of(*conf, name);
  };
  const std::string mom_home = setting("PBS_MOM_HOME");
  return Site{.exec = setting("PBS_EXEC"),
              .mom_priv = (mom_home.empty() ? setting("PBS_HOME") : mom_home) + "/mom_priv",
              .server = setting("PBS_SERVER"),
              .runs_server = setting("PBS_START_SERVER") == "1",
              .runs_mom = setting("PBS_START_MOM") == "1"};
}

}  // namespace cputally::pbs
