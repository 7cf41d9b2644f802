// Finds the jobs in a hierarchy by walking it.
#pragma once

#include <vector>

#include "node/cgroups.h"
#include "node/layouts.h"

namespace cputally {

// Every job's cgroup. The walk does not enter them, so none of those found holds another, and its
// cost does not depend on steps or processes. Groups that vanish meanwhile are passed over.
// `passed` receives the other groups on the way, each before those beneath it.
Result<std::vector<JobGroup>> find_jobs(const Hierarchy& hierarchy,
                                        std::vector<std::string>* passed = nullptr);

// The same beneath any open directory, such as another controller's root. `place` is for messages.
Result<std::vector<JobGroup>> find_jobs(int root, const std::string& place,
                                        std::vector<std::string>* passed = nullptr);

// The v1 controllers that tell a job's cores, and show the jobs that are in no cpuacct group.
struct Controller {
  std::string name;
  Fd root;
};
std::vector<Controller> controllers_beside(Cgroups& cgroups);

std::vector<StepGroup> find_steps(const Hierarchy& hierarchy, const JobGroup& job);

}  // namespace cputally
