// cputally doctor: whether this node will give right figures.
#pragma once

#include <optional>
#include <string>

#include "core/result.h"

namespace cputally::cli {

struct DoctorOptions {
  std::optional<std::string> config;
  std::optional<std::string> capture;
  bool quick = false;
  bool clean = false;
  std::string format = "table";
};

Result<int> examine_node(const DoctorOptions& options);

}  // namespace cputally::cli
