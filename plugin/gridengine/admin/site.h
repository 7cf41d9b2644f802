// What the qmaster says of this host.
#pragma once

#include "plugin/gridengine/admin/cell.h"
#include "plugin/gridengine/admin/host_settings.h"

namespace cputally::gridengine {

struct Site {
  Cell cell;
  HostSettings host;
  bool runs_jobs = false;
  bool has_own_settings = false;
  std::vector<std::string> other_configured_hosts;
  std::vector<std::string> queues;
  Settings complexes;

  static Result<Site> survey(const Cell& cell);

  // Whether the qmaster has values from this host's sensor.
  bool has_our_loads() const;

  std::string memory_file() const { return host.folder + "/before"; }
};

}  // namespace cputally::gridengine
