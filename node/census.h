// The jobs that run on this node, whether or not a plugin of ours has seen them. It needs no root,
// asks no scheduler and changes nothing.
#pragma once

#include <chrono>
#include <map>
#include <memory>

#include "node/discovery.h"
#include "node/live_job.h"
#include "node/occupants.h"
#include "node/stored_jobs.h"

namespace cputally {

struct CensusOptions {
  // Stands for /sys/fs/cgroup, and may be a copy from another machine: this one's state, processes
  // and users are then left out of it.
  std::optional<std::string> cgroup_root;
  std::string state_directory = kStateDirectory;
  bool with_steps = false;
  size_t descriptors = 0;  // how many may stay open from one sweep to the next
};

class Census {
 public:
  static Result<Census> open(const CensusOptions& options);
  // As open, with the hierarchies given. With a `boot_id`, they count as this machine's.
  Census(std::unique_ptr<Cgroups> cgroups, std::optional<std::string> boot_id,
         const CensusOptions& options);

  // Looks for jobs and reads them. A job that cannot be read is there without a figure.
  Status sweep();

  // By scheduler and id; valid until the next sweep.
  const std::vector<const LiveJob*>& jobs() const { return jobs_; }
  // False while some job's time would be taken for non-job time.
  bool counts_every_job() const;
  // State files that could not be read.
  std::vector<std::string> problems() const;

  Cgroups& cgroups() const { return *cgroups_; }
  bool is_of_this_machine() const { return stored_.has_value(); }

 private:
  struct Member {
    JobReader reader;
    bool needs_process = false;  // only a process in it shows that its cgroup is a job's
    int enquiries_left = 0;
    bool is_running = false;
  };

  Result<std::vector<Sighting>> look() const;
  void enrol();
  void enquire(Member& member);
  bool read(Member& member);
  const std::string& name_of_user(uid_t uid);

  std::unique_ptr<Cgroups> cgroups_;
  std::vector<Controller> controllers_;
  std::optional<StoredJobs> stored_;
  bool with_steps_;
  size_t descriptors_;
  size_t spare_descriptors_ = 0;
  std::vector<Sighting> sightings_;
  std::optional<std::chrono::steady_clock::time_point> enrolled_;
  std::vector<Member> members_;
  std::vector<size_t> order_;  // of members_, as listed
  std::vector<const LiveJob*> jobs_;
  OpenParents parents_;  // during a sweep
  std::map<uid_t, std::string> user_names_;
};

}  // namespace cputally
