// Jobs and the node in Prometheus's text format.
#pragma once

#include <string>
#include <vector>

#include "cli/metrics/memory.h"
#include "node/live_job.h"

namespace cputally::cli {

// What is unknown has no series.
std::string exposition(const std::vector<const LiveJob*>& jobs, const NodeUse& node,
                       MetricsMemory& memory);

}  // namespace cputally::cli
