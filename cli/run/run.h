// cputally run: time(1) that loses nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/result.h"

namespace cputally::cli {

struct RunOptions {
  std::vector<std::string> command;
  std::string format = "table";
  std::optional<std::string> output;
  std::optional<std::string> config;
};

// Returns only if the command was not started.
Result<int> run_command(RunOptions options);

}  // namespace cputally::cli
