// `cputally setup`: switches us on or off in a scheduler's configuration.
#pragma once

#include <optional>
#include <string>

#include "core/result.h"

namespace cputally::cli {

struct SetupOptions {
  std::string scheduler;
  bool dry_run = false;
  bool remove = false;
  bool print = false;
  std::optional<std::string> config;
};

// "a, b, c".
std::string scheduler_names();

Result<int> setup(const SetupOptions& options);

}  // namespace cputally::cli
