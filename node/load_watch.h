// The node's load over time, for a program that keeps running.
#pragma once

#include <memory>

#include "core/rate.h"
#include "node/load.h"

namespace cputally {

struct NodeLoad {
  Load machine;
  Load jobs;
  Load non_job;
  std::map<std::string, Load> queues;
  Load unused_queue;  // of any queue that has had no job here

  const Load& of_queue(const std::string& name) const;
};

class LoadWatch {
 public:
  // `cgroup_root` stands for /sys/fs/cgroup; unset, the mount table tells.
  explicit LoadWatch(std::optional<std::string> cgroup_root = std::nullopt)
      : cgroup_root_(std::move(cgroup_root)) {}

  // Takes a reading; rates follow from the second on. After a failure all loads are unknown, and
  // the next call starts afresh.
  Status update(std::chrono::steady_clock::time_point now = std::chrono::steady_clock::now());

  // Makes all loads unknown until two more readings are taken.
  void forget();

  const NodeLoad& load() const { return load_; }

 private:
  Result<NodeReading> read();
  void observe(const NodeUse& use, std::chrono::nanoseconds elapsed);

  std::optional<std::string> cgroup_root_;
  std::unique_ptr<Cgroups> cgroups_;
  std::optional<NodeReading> last_;
  std::chrono::steady_clock::time_point last_time_;
  NodeLoad load_;
};

}  // namespace cputally
