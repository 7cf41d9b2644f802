// The lines of HTCondor configuration that switch cputally on.
#pragma once

#include <optional>
#include <string>

#include "admin/installation.h"

namespace cputally::htcondor {

struct Wiring {
  admin::Installation installed;
  std::string stub_folder;
  std::string site_wrapper;                 // empty if the site has none
  std::optional<std::string> site_starter;  // unset: never stand in for it
  bool host_suits_its_cgroups = true;
  bool overwrites_remote_cpu = false;
};

std::string configuration_lines(const Wiring& wiring);

}  // namespace cputally::htcondor
