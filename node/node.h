// This machine, as a job's life needs it: configuration, cgroups, state and log.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "core/config.h"
#include "core/log.h"
#include "node/cgroups.h"
#include "node/layouts.h"
#include "node/state_store.h"

namespace cputally {

struct NodeOptions {
  std::optional<std::string> config_path;
  std::string name;  // the scheduler's for this node; empty for the host name
  Log::Sink log;
  // Unset for a caller without root: state stays in memory, and there is no journal.
  std::optional<std::string> state_directory = kStateDirectory;
  std::optional<std::string> cgroup_root;  // instead of the mount table
};

// Safe to share between threads.
class Node {
 public:
  // Fails with kBadConfig as the code if the configuration is at fault.
  static Result<std::unique_ptr<Node>> open(NodeOptions options);
  static constexpr int kBadConfig = -2;

  // False if the configuration's `hosts` leaves this node out. Adapters then do nothing.
  bool is_included() const;

  const Config& config() const { return config_; }
  const Log& log() const { return log_; }
  Cgroups& cgroups() const { return *cgroups_; }
  const StateStore* store() const { return store_ ? &*store_ : nullptr; }
  const std::string& name() const { return name_; }
  const std::string& boot_id() const { return boot_id_; }
  // The name, if it is not the host's: one of several daemons here.
  const std::string& instance() const { return instance_; }

  // The job's cgroups in the hierarchy. A walk is used again for a second, so that one serves
  // all the jobs of a periodic event.
  Result<std::vector<JobGroup>> groups_of(const Hierarchy& hierarchy, const JobInfo& info,
                                          bool must_be_fresh);

 private:
  struct Walk {
    std::optional<std::chrono::steady_clock::time_point> time;
    std::vector<JobGroup> jobs;
  };

  Config config_;
  Log log_;
  std::unique_ptr<Cgroups> cgroups_;
  std::optional<StateStore> store_;
  std::string host_;
  std::string name_;
  std::string instance_;
  std::string boot_id_;
  std::mutex walk_mutex_;
  Walk v1_walk_;
  Walk v2_walk_;
};

}  // namespace cputally
