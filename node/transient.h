// The cgroup that a single command gets. No state file records it, so its name says whose it is.
#pragma once

#include "node/job.h"

namespace cputally {

// Clears away the groups of runs that were killed outright, and names a new one. Fails where a
// group of ours would get in a scheduler's way.
Result<JobSpec> make_room_for_run(Node& node, pid_t command);

}  // namespace cputally
