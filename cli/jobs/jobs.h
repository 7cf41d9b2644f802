// cputally jobs: what each job on this node has used so far.
#pragma once

#include <string>
#include <vector>

#include "cli/jobs/selection.h"

namespace cputally::cli {

struct JobsOptions {
  Selection selection;
  std::vector<std::string> ids;
  bool steps = false;
  std::string format = "table";
};

Result<int> list_jobs(const JobsOptions& options);

}  // namespace cputally::cli
