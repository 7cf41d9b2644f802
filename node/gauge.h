// Reads one of a job's cgroups, through descriptors that it keeps open.
#pragma once

#include "node/cgroups.h"
#include "node/job_state.h"

namespace cputally {

class Gauge {
 public:
  // Brings the source's counter up to date, or marks it lost. Fails if the cgroup may well be
  // there but cannot be read now.
  Status update(Cgroups& cgroups, Source& source);

  // After the last update: what the source used, divided afresh.
  static CpuTime final_time(Cgroups& cgroups, const Source& source);

 private:
  std::unique_ptr<Meter> meter_;
};

}  // namespace cputally
