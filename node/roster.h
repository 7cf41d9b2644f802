// Puts together what belongs to one job: its cgroups, in any hierarchy, and its state files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "node/job_state.h"
#include "node/layouts.h"

namespace cputally {

// The jobs' cgroups in one hierarchy.
struct Sighting {
  int root = -1;                         // open for as long as the sighting is used
  std::optional<CgroupVersion> version;  // none for a controller that counts no CPU time
  std::vector<JobGroup> groups;

  friend bool operator==(const Sighting&, const Sighting&) = default;
};

struct RosterGroup {
  JobGroup group;
  int root = -1;
  std::optional<CgroupVersion> version;
  const Source* stored = nullptr;  // the plugin's own count of this very cgroup
};

struct RosterEntry {
  std::string key;  // the same for as long as the job lives
  JobInfo info;
  std::optional<WallTime> start;
  std::vector<RosterGroup> groups;
  std::vector<const JobState*> states;  // those that have not ended
  Gap gap = Gap::none;
};

// The result points into `states`.
std::vector<RosterEntry> draw_up_roster(const std::vector<Sighting>& sightings,
                                        const std::vector<const JobState*>& states);

}  // namespace cputally
