// Which existing cgroups count for a job: the scheduler's, or ours that a lost state file named.
#pragma once

#include "node/node.h"

namespace cputally {

// The scheduler's cgroup for this job or step, if the process with that /proc/PID/cgroup is in it
// or, like slurmstepd, beside it. `slot` is the scheduler's name for a cgroup that jobs take turns
// in.
std::optional<Source> scheduler_source(Node& node, const JobInfo& info, std::string_view slot,
                                       std::string_view membership);

// Looks through the node's cgroups, for a job of which no process is known.
Result<std::vector<Source>> search_sources(Node& node, const JobState& state, bool must_be_fresh);

Result<uint64_t> inode_of(const Hierarchy& hierarchy, const std::string& path);

}  // namespace cputally
