// The cgroup of the slot that a job runs in: HTCondor's, or ours where it makes none.
#pragma once

#include "node/tally.h"

namespace cputally::htcondor {

// As root, before the starter begins: moves it into a new cgroup, named as HTCondor would name one,
// so that everything that reads HTCondor's reads this too.
Status enter_slot_group(Node& node, std::string_view slot, pid_t starter);

// Counts the job that `stub` runs, if it is in the cgroup of its own slot.
std::optional<Tally> tally_in_slot(Node& node, pid_t stub, pid_t job);

}  // namespace cputally::htcondor
