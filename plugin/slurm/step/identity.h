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

// Turns them into names, unless the directory service would keep the job waiting. Call it only
// after the tasks are forked: a child would inherit the locks of a lookup that is still under way.
Identity with_names(const Identity& identity);

}  // namespace cputally::slurm
