// The site's Slurm, as this host's files describe it. No daemon need be running.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/result.h"
#include "plugin/slurm/releases.h"

namespace cputally::slurm {

struct SlurmConf {
  std::string path;
  std::map<std::string, std::string> values;  // by lower-case key; the last line wins

  // Follows Include lines.
  static Result<SlurmConf> load(const std::string& path);

  std::string value(const std::string& key) const;
  std::string plugstack() const;
  bool serves_configless() const;
  bool is_fetched_copy() const;  // a configless node's cache, which the controller overwrites
};

// The slurm.conf that Slurm's own commands would read here.
std::optional<std::string> find_slurm_conf();

std::optional<std::string> find_slurm_program(const std::string& name);

// The release of the Slurm that is installed on this host.
std::optional<Release> installed_release();

// The files that an Include of `pattern` in the file `from` stands for.
std::vector<std::string> included_files(const std::string& from, const std::string& pattern);

}  // namespace cputally::slurm
