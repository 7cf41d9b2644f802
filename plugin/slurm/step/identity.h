// Which step this is, from what Slurm vouches for. The job's environment is its owner's to forge.
#pragma once

#include <cstdint>
#include <string>

#include "core/result.h"
#include "plugin/slurm/hooks.h"

namespace cputally::slurm {

struct Identity {
  std::string job;
  std::string step;  // as sacct names it
  std::string user;
  std::string group;
  uint32_t cpus = 0;   // on this node
  uint32_t tasks = 0;  // on this node
};

// User and group are numbers.
Result<Identity> identify(spank_t spank);

}  // namespace cputally::slurm
