// What cputally run reports.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "node/tally.h"

namespace cputally::cli {

struct RunSummary {
  Figure figure;
  std::chrono::nanoseconds elapsed{};
  int status = 0;                        // as from wait()
  std::optional<JobGroup> job;           // that the command ran in
  std::optional<CpuTime> job_meanwhile;  // the command included

  // An upper bound where `figure` is a lower one.
  std::optional<CpuTime> rest_of_job() const;
};

// `format` is table, csv or json.
std::string render_summary(const RunSummary& summary, std::string_view format);

}  // namespace cputally::cli
