// PBS as it is installed on this host.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/result.h"

namespace cputally::pbs {

using Attributes = std::map<std::string, std::string, std::less<>>;

// "" if it is not set.
std::string value_of(const Attributes& attributes, std::string_view name);

// The NAME=VALUE lines of pbs.conf or of a hook's control file.
Result<Attributes> read_assignments(const std::string& path);

struct Site {
  std::string exec;      // PBS_EXEC
  std::string mom_priv;  // ends in "/mom_priv"
  std::string server;
  bool runs_server = false;
  bool runs_mom = false;
};

// From pbs.conf and the environment, as PBS's own commands do. ENOENT if there is no pbs.conf.
Result<Site> find_site();

}  // namespace cputally::pbs
