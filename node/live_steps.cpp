// The steps of a running job, read afresh each time.
#include <algorithm>
#include <cstring>

#include "node/discovery.h"
#include "node/job_sources.h"
#include "node/live_job.h"

namespace cputally {

void JobReader::read_steps() {
  std::vector<LiveStep>& steps = job_.steps;
  steps.clear();
  const Hierarchy* hierarchy = cgroups_->get(counted_);
  for (const Part& part : parts_) {
    if (part.place.version != counted_ || hierarchy == nullptr) continue;
    for (const StepGroup& group : find_steps(*hierarchy, part.place.group)) {
      const auto reading = hierarchy->read(group.path);
      if (!reading && cgroups_->is_live() && !inode_of(*hierarchy, group.path)) continue;
      LiveStep& step = steps.emplace_back(LiveStep{group.step});
      if (reading) step.usage = Usage{split(*reading)};
      if (!reading) step.problem = reading.error().message;
    }
  }
  std::ranges::sort(steps, [](const LiveStep& a, const LiveStep& b) {
    return ::strverscmp(a.step.c_str(), b.step.c_str()) < 0;
  });
  // Several daemons on one host each have their share of a step.
  std::vector<LiveStep> merged;
  for (LiveStep& step : steps) {
    if (merged.empty() || merged.back().step != step.step) {
      merged.push_back(std::move(step));
    } else if (std::optional<Usage>& sum = merged.back().usage; sum && step.usage) {
      sum->time += step.usage->time;
    } else if (sum) {
      merged.back() = std::move(step);
    }
  }
  for (const auto& [name, gap] : step_gaps_) {
    const auto step = std::ranges::find(merged, name, &LiveStep::step);
    if (step == merged.end()) continue;
    if (auto& usage = step->usage) usage = with_gap(*usage, gap);
    if (step->problem.empty()) step->problem = explain(gap);
  }
  steps = std::move(merged);
}

}  // namespace cputally
