#include "node/load_watch.h"

namespace cputally {

const Load& NodeLoad::of_queue(const std::string& name) const {
  const auto found = queues.find(name);
  return found == queues.end() ? unused_queue : found->second;
}

Status LoadWatch::update(std::chrono::steady_clock::time_point now) {
  // A running task's time reaches its cgroup at each tick, so a shorter interval is mostly noise.
  constexpr std::chrono::milliseconds kShortestInterval{50};
  if (last_ && now - last_time_ < kShortestInterval) return {};

  auto reading = read();
  if (!reading) {
    cgroups_.reset();
    forget();
    return pass(reading);
  }
  if (last_) observe(reading->since(*last_), now - last_time_);
  last_ = std::move(*reading);
  last_time_ = now;
  return {};
}

void LoadWatch::forget() {
  last_.reset();
  load_ = {};
}

Result<NodeReading> LoadWatch::read() {
  if (!cgroups_) {
    auto found = cgroup_root_ ? Cgroups::under(*cgroup_root_) : Cgroups::of_this_machine();
    if (!found) return pass(found);
    cgroups_ = std::move(*found);
  }
  return NodeReading::take(*cgroups_, last_ ? &*last_ : nullptr);
}

void LoadWatch::observe(const NodeUse& use, std::chrono::nanoseconds elapsed) {
  load_.machine.observe(use.machine, elapsed);
  load_.jobs.observe(use.jobs, elapsed);
  load_.non_job.observe(use.non_job(), elapsed);

  std::erase_if(load_.queues, [&](const auto& queue) { return !use.queues.contains(queue.first); });
  for (const auto& [name, used] : use.queues) {
    load_.queues.try_emplace(name, load_.unused_queue).first->second.observe(used, elapsed);
  }
  load_.unused_queue.observe(use.jobs ? std::optional(Nanos{}) : std::nullopt, elapsed);
}

}  // namespace cputally
