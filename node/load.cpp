#include "node/load.h"

#include <sys/stat.h>

#include <algorithm>

#include "node/proc.h"

namespace cputally {
namespace {

void add_term(NodeUse& use, const PoolTerm& term, std::optional<Nanos> time) {
  auto& sum = term.kind == PoolTerm::Kind::queue
                  ? use.queues.try_emplace(queue_of(term), Nanos{}).first->second
                  : use.jobs;
  if (sum && time) {
    *sum += term.kind == PoolTerm::Kind::lodger ? -*time : *time;
  } else {
    sum.reset();
  }
}

// A pool and its lodger are not read at the same instant.
NodeUse not_below_zero(NodeUse use) {
  if (use.jobs) use.jobs = std::max(*use.jobs, Nanos{});
  return use;
}

std::optional<Nanos> total_of(const Hierarchy& hierarchy, const std::string& path) {
  const auto reading = hierarchy.read(path);
  return reading ? std::optional(reading->total) : std::nullopt;
}

// On a pure v1 host our groups are in a cgroup2 that only some callers may mount.
bool v2_is_out_of_reach(Cgroups& cgroups) {
  if (!cgroups.is_live() || cgroups.get(CgroupVersion::v2) != nullptr) return false;
  const auto membership = read_proc(0, "cgroup");
  return !membership || (cgroups.cpuacct_is_shared() &&
                         parse_membership(*membership, CgroupVersion::v2).has_value());
}

}  // namespace

std::optional<Nanos> NodeUse::non_job() const {
  if (!machine || !jobs) return std::nullopt;
  return std::max(*machine - *jobs, Nanos{});
}

Result<NodeReading> NodeReading::take(Cgroups& cgroups, const NodeReading* earlier) {
  const std::vector<const Hierarchy*> hierarchies = cgroups.all();
  if (hierarchies.empty()) return fail("no cgroup2 or cpuacct hierarchy is mounted");
  NodeReading reading;
  reading.sees_all_jobs_ = !v2_is_out_of_reach(cgroups);
  for (const Hierarchy* hierarchy : hierarchies) {
    if (const Status read = reading.read_terms(*hierarchy, earlier); !read) return pass(read);
  }
  // Last, so that it takes in all that the pools held; v1 where there is one, for it is exact.
  reading.machine_ = total_of(*hierarchies.back(), ".");
  return reading;
}

Status NodeReading::read_terms(const Hierarchy& hierarchy, const NodeReading* earlier) {
  std::vector<std::string> inferred;
  if (earlier != nullptr) {
    for (const auto& [key, entry] : earlier->entries_) {
      if (entry.term.kind == PoolTerm::Kind::inferred_pool) inferred.push_back(key.second);
    }
  }
  const auto terms = find_pool_terms(hierarchy, inferred);
  if (!terms) return pass(terms);
  for (const PoolTerm& term : *terms) {
    struct stat status {};
    if (::fstatat(hierarchy.root(), term.path.c_str(), &status, 0) != 0) continue;
    entries_[{hierarchy.version(), term.path}] = {term, status.st_ino,
                                                  total_of(hierarchy, term.path)};
    // On a hybrid host systemd keeps a slice, with the same processes, in both hierarchies.
    if (hierarchy.version() == CgroupVersion::v1 && term.path.ends_with(".slice")) {
      entries_.erase({CgroupVersion::v2, term.path});
    }
  }
  return {};
}

NodeUse NodeReading::so_far() const {
  NodeUse use{.machine = machine_};
  if (sees_all_jobs_) use.jobs = Nanos{};
  for (const auto& [key, entry] : entries_) {
    const bool lasts = entry.term.kind != PoolTerm::Kind::lone_job;
    add_term(use, entry.term, lasts ? entry.total : std::nullopt);
  }
  return not_below_zero(std::move(use));
}

std::optional<Nanos> NodeReading::gain(const Key& key, const Entry& entry,
                                       const NodeReading& earlier) {
  const auto before = earlier.entries_.find(key);
  if (before == earlier.entries_.end()) {
    // Any other kind would have been seen, had it been there.
    const bool may_be_old = entry.term.kind == PoolTerm::Kind::inferred_pool;
    return may_be_old || !earlier.sees_all_jobs_ ? std::nullopt : entry.total;
  }
  const std::optional<Nanos>& from = before->second.total;
  if (before->second.inode != entry.inode || !from || !entry.total || *entry.total < *from) {
    return std::nullopt;
  }
  return *entry.total - *from;
}

NodeUse NodeReading::since(const NodeReading& earlier) const {
  NodeUse use;
  if (machine_ && earlier.machine_ && *machine_ >= *earlier.machine_) {
    use.machine = *machine_ - *earlier.machine_;
  }
  if (sees_all_jobs_) use.jobs = Nanos{};
  for (const auto& [key, entry] : entries_) add_term(use, entry.term, gain(key, entry, earlier));
  for (const auto& [key, entry] : earlier.entries_) {
    if (!entries_.contains(key)) add_term(use, entry.term, std::nullopt);
  }
  return not_below_zero(std::move(use));
}

}  // namespace cputally
