// Root's side of cputally-join: letting a job's owner into its cgroup.
#pragma once

#include <sys/types.h>

#include <string>

#include "core/cpu_time.h"
#include "core/result.h"

namespace cputally::join {

struct Key {
  std::string scheduler;
  std::string job;
};

// The cgroups that this process is in.
Result<std::string> membership();

// Lets `owner` make the move that this process has made since its membership was `before`. Gives
// false, and no ticket, if it has not moved.
Result<bool> issue(const Key& key, uid_t owner, std::string_view before);

bool entered(const Key& key);  // a starter has seen the ticket
bool missed(const Key& key);   // a task runs outside the job's cgroup

// What the tasks that joined had used by then, which the job's cgroup does not hold.
CpuTime brought(const Key& key);

void withdraw(const Key& key);

}  // namespace cputally::join
