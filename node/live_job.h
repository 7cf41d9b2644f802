// A running job as `jobs`, `top` and `metrics` show it, and the reading of its cgroups.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "node/cgroups.h"
#include "node/occupants.h"
#include "node/roster.h"

namespace cputally {

struct LiveStep {
  std::string step;
  std::optional<Usage> usage;
  std::string problem;
};

struct LiveJob {
  JobInfo info;  // with no step; `user` is a login name, or a number where none is known
  std::optional<WallTime> start;
  std::optional<Usage> usage;
  std::string problem;        // why there is no figure, or only a lower bound
  uint64_t identity = 0;      // differs between runs, and for a cgroup made anew
  bool is_uncounted = false;  // it has processes in no job's counter: their time passes for non-job
  std::vector<LiveStep> steps;
};

// A running figure, which is a lower bound if it has a gap already or `gap` is one.
Usage with_gap(Usage usage, Gap gap);

class JobReader {
 public:
  JobReader(Cgroups& cgroups, RosterEntry entry);

  // Goes on from the same run's earlier reader, if `earlier` is one, so that no total falls.
  void resume(JobReader& earlier);

  // Keeps files open as far as `spare_descriptors` goes, and counts them off. False if the job's
  // cgroups are gone, and with them the job.
  bool read(OpenParents& parents, size_t& spare_descriptors);
  void read_steps();

  // For a slot's cgroup that stands empty: what it holds now is not the next job's.
  void start_afresh();

  // Makes the figure a lower bound.
  void mark(Gap gap, std::string_view why);

  struct Part {
    RosterGroup place;
    Source source;
    std::unique_ptr<Meter> meter;
    size_t held = 0;  // descriptors
  };
  const std::vector<Part>& parts() const { return parts_; }
  size_t held_descriptors() const;

  LiveJob& job() { return job_; }
  const std::string& key() const { return key_; }
  bool has_state() const { return has_state_; }

 private:
  struct Sum {
    std::optional<Usage> usage;
    std::string problem;
    bool has_living_part = false;
  };
  Status update(Part& part, OpenParents& parents);
  Sum read_hierarchy(CgroupVersion version, OpenParents& parents, size_t& spare_descriptors);
  std::string why_unmeasured() const;

  Cgroups* cgroups_;
  std::string key_;
  LiveJob job_;
  std::vector<Part> parts_;
  std::vector<std::pair<std::string, Gap>> step_gaps_;
  Gap gap_;
  std::string gap_text_;
  bool has_state_;
  CgroupVersion counted_ = CgroupVersion::v2;
  CpuTime highest_;
};

}  // namespace cputally
