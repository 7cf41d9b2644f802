// `cputally sensor`: tells a scheduler the node's load for as long as it listens.
#pragma once

#include <optional>
#include <string>

#include "core/result.h"

namespace cputally::cli {

struct SensorOptions {
  std::string scheduler;
  std::optional<double> interval_seconds;
  std::optional<std::string> cgroup_root;
};

// "a, b".
std::string sensor_names();

Result<int> sensor(const SensorOptions& options);

}  // namespace cputally::cli
