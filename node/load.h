// The CPU time of a whole node: of its jobs, of each queue, and of everything else.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "node/cgroups.h"
#include "node/pools.h"

namespace cputally {

struct NodeUse {
  std::optional<Nanos> machine;
  std::optional<Nanos> jobs;                           // ended ones too
  std::map<std::string, std::optional<Nanos>> queues;  // where we keep a group for each

  // Exact where cpuacct is mounted. The root of cgroup2 counts ticks, so there this is an estimate
  // that can step back by a few of them.
  std::optional<Nanos> non_job() const;
};

// The counters that the node's use follows from, at one moment.
class NodeReading {
 public:
  // `earlier` keeps a pool of the site's own naming in sight while it has no jobs.
  static Result<NodeReading> take(Cgroups& cgroups, const NodeReading* earlier = nullptr);

  // Since each cgroup was made. Jobs are unknown while one has no parent that will keep its time.
  NodeUse so_far() const;
  // Unknown where a cgroup that counts was removed or reset in between.
  NodeUse since(const NodeReading& earlier) const;

 private:
  struct Entry {
    PoolTerm term;
    ino_t inode = 0;
    std::optional<Nanos> total;
  };
  using Key = std::pair<CgroupVersion, std::string>;

  Status read_terms(const Hierarchy& hierarchy, const NodeReading* earlier);
  static std::optional<Nanos> gain(const Key& key, const Entry& entry, const NodeReading& earlier);

  std::map<Key, Entry> entries_;
  std::optional<Nanos> machine_;
  bool sees_all_jobs_ = true;
};

}  // namespace cputally
