// Root's side of cputally-join: letting a job's owner into its cgroup.
#pragma once

#include <sys/types.h>

#include <string>

#include "core/cpu_time.h"
#include "core/result.h"
#include "node/cgroups.h"
#include "node/job_state.h"

namespace cputally::join {

struct Key {
  std::string scheduler;
  std::string job;
};

// Lets `owner` make the move that has just put this process in `group`, one of our own. `before`
// is the text that /proc/self/cgroup had until then.
Status issue(const Key& key, uid_t owner, Cgroups& cgroups, const Source& group,
             std::string_view before);

bool entered(const Key& key);  // a starter has seen the ticket
bool missed(const Key& key);   // a task runs outside the job's cgroup

// What the tasks that joined had used by then, which the job's cgroup does not hold.
CpuTime brought(const Key& key);

void withdraw(const Key& key);

}  // namespace cputally::join
