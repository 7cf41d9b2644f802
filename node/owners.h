// The names of users and groups.
#pragma once

#include <sys/types.h>

#include <string>

#include "node/job_state.h"

namespace cputally {

// The number, if it has no name.
std::string user_name(uid_t uid);

// With names for a numeric owner, unless the directory service would keep a job's end waiting.
JobInfo with_owner_named(const JobInfo& info);

}  // namespace cputally
