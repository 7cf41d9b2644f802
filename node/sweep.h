// Clearing up after a job: at its end, or later if its end never came.
#pragma once

#include "node/journal.h"
#include "node/node.h"
#include "node/own_group.h"

namespace cputally {

// Removes the cgroups that we made for the job. False if some must wait for a sweep.
bool release_groups(Node& node, const JobState& state, Waiting waiting);

// Writes the job's line, or logs why not.
bool journal(const Node& node, JobState state, const Outcome& outcome);

// Journals as partial, and removes, the jobs that nothing will come to end. It stops after half a
// second; the next sweep goes on.
Status sweep(Node& node);

// The same for an earlier run that holds this run's state file, whatever its keeper says.
void sweep_other_run(Node& node, const JobState& run);

}  // namespace cputally
