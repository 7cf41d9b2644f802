#include "cli/run/surrounding_job.h"

#include "node/proc.h"

namespace cputally::cli {

std::optional<SurroundingJob> SurroundingJob::find(Cgroups& cgroups) {
  const std::string membership = read_proc(0, "cgroup").value_or("");
  for (const Hierarchy* hierarchy : cgroups.all()) {
    const auto around = enclosing_job(cgroups.path_of(*hierarchy, membership).value_or(""));
    if (!around) continue;
    auto meter = hierarchy->open(around->job.path);
    const auto before = meter ? (*meter)->read() : pass(meter);
    if (!before) continue;
    SurroundingJob job;
    job.group_ = around->job;
    job.meter_ = std::move(*meter);
    job.counter_ = Counter::starting_at(*before);
    return job;
  }
  return std::nullopt;
}

std::optional<CpuTime> SurroundingJob::used_since() {
  const auto reading = meter_->read();
  if (reading) counter_.observe(*reading);
  return reading && !counter_.was_reset ? std::optional(counter_.settled()) : std::nullopt;
}

}  // namespace cputally::cli
