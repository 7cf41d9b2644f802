// The cgroups that we make for a job when its scheduler makes none:
//
//   ORIGIN/cputally[@NODE]/[queue-QUEUE/]SCHEDULER-JOB[/step-STEP]/run-RUN
//
// ORIGIN is where the job's process was, so every limit still applies. cputally and the queue stay,
// and keep the time of the jobs that have ended.
#pragma once

#include "node/job_state.h"

namespace cputally {

enum class Placement {
  in_pool,
  by_queue,   // as in_pool, with a lasting group for each queue
  transient,  // ORIGIN/cputally-SCHEDULER-JOB/run-RUN: nothing lasts, and it is not listed as a job
};

std::string leaf_name(const JobState& state);

// Where the group for a process now in the cgroup `current` goes. Nothing is made yet.
Source plan_own_group(const Hierarchy& hierarchy, const std::string& current, const JobState& state,
                      Placement placement, std::string_view instance);

// The cgroup above the pool that `path` lies in.
std::string origin_of(std::string_view path);

// Replaces whatever another run left at that path.
Status make_own_group(const Hierarchy& hierarchy, const Source& group);

// Moves the processes that outlived the job back to the origin, and removes the groups.
// A sweep does not wait for processes that are still exiting: it will come again.
enum class Waiting { briefly, never };
Status release_own_group(const Hierarchy& hierarchy, const Source& group,
                         Waiting waiting = Waiting::briefly);

}  // namespace cputally
