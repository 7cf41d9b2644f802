// cputally metrics: the node's jobs for Prometheus.
#pragma once

#include <optional>
#include <string>

#include "core/result.h"

namespace cputally::cli {

struct MetricsOptions {
  std::optional<std::string> cgroup_root;
  std::optional<std::string> output;
};

Result<int> write_metrics(const MetricsOptions& options);

}  // namespace cputally::cli
