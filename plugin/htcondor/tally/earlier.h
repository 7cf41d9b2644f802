// A self-checkpointing job exits and is started again, within one run, in a new cgroup and under a
// new stub. What it had used by then waits in its scratch directory.
#pragma once

#include <chrono>

#include "node/tally.h"

namespace cputally::htcondor {

struct Earlier {
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();  // of the run
  Figure figure{.quality = Quality::final};

  // `latest` and the earlier starts together.
  Figure with(Figure latest) const;
};

// Nothing used yet, unless the starter has restarted the job.
Earlier recall_earlier();

// Does nothing for a job that does not checkpoint.
void remember_earlier(std::string_view job_ad, const Earlier& earlier);

}  // namespace cputally::htcondor
