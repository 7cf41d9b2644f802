// What a job's cgroup and the processes in it tell about a job of which we keep no state. Nothing
// comes from a process's environment, and the cost does not grow with the number of processes.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "node/layouts.h"

namespace cputally {

// Throughout, `root` is the open root of the group's hierarchy.

// Whether any process is in the group or beneath it.
bool is_populated(int root, const std::string& path);

// Whose processes run in the job. Root only if no other user's is found.
std::optional<uid_t> owner_of_processes(int root, const JobGroup& group);

// The job's number, where its directory has another name and its step daemon's title tells it.
std::optional<std::string> number_in_title(int root, const JobGroup& group);

// How many CPUs the group's own cpuset has.
std::optional<uint32_t> cores_in_cpuset(int root, const std::string& path);

// How many CPUs a list such as "0-3,8" names; nothing if it is empty or damaged.
std::optional<uint32_t> count_cpus(std::string_view list);

// The login name of `uid` on this machine, or the number if it has none.
std::string user_name(uid_t uid);

}  // namespace cputally
