// Whether the jobs in sge_execd's spool are in cgroups of ours. One is not if it began before
// setup, if we failed at its start, or if a prolog has moved it.
#pragma once

#include <set>
#include <string>
#include <utility>

namespace cputally::gridengine {

class ActiveJobs {
 public:
  explicit ActiveJobs(std::string directory) : directory_(std::move(directory)) {}

  // Looks at each job only until it has been seen in its cgroup.
  bool are_all_measured();

 private:
  std::string directory_;
  std::set<std::string> measured_;
};

}  // namespace cputally::gridengine
