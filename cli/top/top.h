// cputally top: the node's jobs, live.
#pragma once

#include "cli/jobs/selection.h"

namespace cputally::cli {

struct TopOptions {
  Selection selection;
  std::optional<double> delay_seconds;
  std::optional<unsigned> frames;
  bool batch = false;
  std::string sort = "use";
  std::string group = "none";
};

Result<int> run_top(const TopOptions& options);

}  // namespace cputally::cli
