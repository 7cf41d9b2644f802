// This host's HTCondor, as condor_config_val tells it.
#pragma once

#include <string>
#include <vector>

#include "core/result.h"

namespace cputally::htcondor {

struct Site {
  std::string folder;                // ours, beside the first configuration file
  std::vector<std::string> sources;  // the site's files, in the order that they are read
  std::string drop_in;               // our file in LOCAL_CONFIG_DIR; empty if there is none

  static Result<Site> find();
};

// As `daemon` sees it; empty if it is not defined.
Result<std::string> knob(const std::string& name, const std::string& daemon = "STARTER");

// Whether the starter finds the hierarchies that it needs to make cgroups.
bool host_suits_its_cgroups();

}  // namespace cputally::htcondor
