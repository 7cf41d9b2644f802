// A job's life on this node: open, attach, sample, end, close. Every adapter comes through here.
#pragma once

#include "node/gauge.h"
#include "node/job_record.h"
#include "node/journal.h"
#include "node/placement.h"

namespace cputally {

struct JobSpec {
  JobInfo info;
  pid_t keeper_pid = 0;      // once these are gone the job is swept up;
  std::string keeper_path;   // with neither, it stays until the next boot
  bool is_one_task = false;  // all that this handle attaches counts as one of Ending::tasks
  std::string slot;          // the scheduler's name for a cgroup that its jobs take turns in
  Placement placement = Placement::in_pool;
};

struct Ending {
  SchedulerFigure scheduler;
  std::optional<double> cpu_factor;  // that the adapter applies to the record; for the journal
  bool sampled_last = false;  // the scheduler removed its cgroup just after the latest sample
  uint32_t tasks = 0;     // that the scheduler started here; one that we never attached is a gap
  std::string run;        // for the journal, from a scheduler that tells it only at the end
  CpuTime before_attach;  // what its tasks had already used when they entered the cgroup
};

// One thread at a time. The node must outlive it.
class Job {
 public:
  // The code of the error for a job of which this node has seen no process.
  static constexpr int kUnseen = -3;

  // Begins this run, or resumes it if another process has begun it. Changes nothing yet.
  static Result<std::unique_ptr<Job>> open(Node& node, JobSpec spec);
  Job(Node& node, const JobSpec& spec, JobState fresh);

  // Before the job's processes are forked from this one, if nothing else will move them in cgroup
  // v2: makes their group, so that each can `enter` it. Whatever fails here is left to `attach`.
  void prepare();
  // In such a child. Some kernels move a process at once if it asks for itself, while a move by
  // another waits for an RCU grace period, about 10 ms.
  void enter() const;

  // Counts `pid` and all that it starts from now on, in the scheduler's cgroup if it is in one.
  Status attach(pid_t pid);

  // Makes the figure partial, for a cause that only the adapter can see.
  void mark(Gap gap);

  // Whether all of the figure comes from cgroups that the scheduler made.
  bool is_in_scheduler_cgroup();

  Result<Usage> sample();
  Result<Usage> end(const Ending& ending = {});
  void mark_recorded();

  // After end: removes our cgroups and the state, and writes the journal. Otherwise saves the
  // state.
  void close();

  const JobState& state() { return record_.state(); }

 private:
  struct Entrance {
    const Hierarchy* hierarchy;
    Place place;
    std::string membership;  // of the process that prepared it

    bool is_at(const Source& source) const {
      return source.version == place.source.version && source.path == place.source.path;
    }
  };

  void claim(const std::function<bool()>& change);
  Result<Place> claim_place(pid_t pid, std::string_view membership);
  void drop_entrance();
  void abandon_if_unattached();
  Status find_sources(bool must_be_fresh);
  Status update_sources();
  Failure failed(const Error& error);

  Node& node_;
  JobRecord record_;
  PlaceRules rules_;
  std::vector<Gauge> gauges_;         // one for each source
  std::optional<Entrance> entrance_;  // until a process is attached
  std::optional<Outcome> outcome_;
  bool is_one_task_;
  bool has_attached_ = false;
  bool is_unsaved_ = false;
};

}  // namespace cputally
