// Making, joining and removing cpuacct groups, through libcgroup. An error holds the cause alone.
#pragma once

#include <sys/types.h>

#include <string>

#include "core/result.h"

namespace cputally::cgroupv1 {

// False without libcgroup, in the build or on the machine, where the calls below all fail.
bool can_make_groups();

Status create_group(int root, const std::string& path);
Status join_group(const std::string& path, pid_t pid);
Status remove_group(int root, const std::string& path);

}  // namespace cputally::cgroupv1
