// Setting attributes of the job through its starter, which sends them on with its next update or
// with the job's exit. condor_chirp would cost a process for each.
#pragma once

#include <string>
#include <vector>

#include "core/deadline.h"
#include "core/result.h"

namespace cputally::htcondor {

struct Attribute {
  std::string name;
  std::string expression;
};
using Attributes = std::vector<Attribute>;

// Every attribute of ours as for a run without a figure, so that none of an earlier run's is left.
Attributes without_figure(std::string_view job_ad, std::string_view note);

class Chirp {
 public:
  // Reads the starter's address now: a job may tidy the file away.
  static Result<Chirp> of_this_job();

  // In order. Returns once the starter has them all.
  Status set(const Attributes& attributes, Deadline deadline) const;

 private:
  std::string address_;
  uint16_t port_ = 0;
  std::string cookie_;
};

}  // namespace cputally::htcondor
