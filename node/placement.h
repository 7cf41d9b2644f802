// Which cgroup a job's process is to be counted in.
#pragma once

#include "node/node.h"
#include "node/own_group.h"

namespace cputally {

struct Place {
  Source source;        // the scheduler's cgroup, or a group of ours that may be yet to make
  std::string current;  // for one of ours: where in that hierarchy the process is now

  std::string leaf() const { return child_path(source.path, source.leaf); }
};

struct PlaceRules {
  std::string slot;  // the scheduler's name for a cgroup that its jobs take turns in
  Placement placement;
};

// `membership` is the text of /proc/PID/cgroup. Makes nothing, but may mount cgroup2 privately.
Result<Place> find_place(Node& node, const JobState& job, const PlaceRules& rules, pid_t pid,
                         std::string_view membership);

// Makes the group if it is ours, and notes its inode.
Result<Place> make_place(Node& node, Place place);

}  // namespace cputally
