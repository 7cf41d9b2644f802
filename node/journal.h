// One JSON line per finished job or step. docs/journal.md describes the format.
#pragma once

#include "core/config.h"
#include "node/job_state.h"

namespace cputally {

constexpr int kJournalVersion = 1;

struct Outcome {
  WallTime end;
  std::optional<CpuTime> time;
  Gap gap = Gap::none;
  SchedulerFigure scheduler;
  std::optional<double> cpu_factor;
  bool recorded = false;
  std::string run;  // if the state has none
};

// Without the line feed.
std::string journal_line(const JobState& state, const Outcome& outcome);

// Waits at most a second, whatever the disk or the syslog daemon does.
Status append_to_journal(const Config& config, const std::string& line);

}  // namespace cputally
