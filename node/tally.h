// The time of a command that a Child runs: from a cgroup where there is one to be had, and else the
// most that the processes themselves can show, as a lower bound.
#pragma once

#include "node/job.h"

namespace cputally {

struct Figure {
  CpuTime time;
  Quality quality = Quality::partial;
  std::string why_partial;
};

// What is left of `whole` without `part`. Totals are exact and splits are sampled, so it is the
// parts that give way where the two disagree.
CpuTime without(const CpuTime& whole, const CpuTime& part);

class Tally {
 public:
  // Counts `command`, which has not begun yet, unless `spec` says why not. The node must outlive
  // the tally.
  Tally(Node& node, const Result<JobSpec>& spec, pid_t command);
  // Without a cgroup.
  explicit Tally(std::string why) : fault_(std::move(why)) {}

  bool has_cgroup() const { return job_ != nullptr; }
  void mark(Gap gap);

  // Leaves out, from now on, a process that shares the cgroup but is no part of the command.
  void leave_out(pid_t lodger);

  // The cgroup's figure so far.
  std::optional<Figure> sample();

  // `seen` is the least that the tree has used, by wait() and /proc, taken just before.
  Figure end(const CpuTime& seen);

 private:
  Figure figure_of(Usage usage);

  std::unique_ptr<Job> job_;
  pid_t lodger_ = 0;
  CpuTime lodger_before_;
  CpuTime lodger_latest_;
  CpuTime sampled_;
  std::string fault_;
};

}  // namespace cputally
