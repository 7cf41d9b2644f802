// A job's figure, how far it can be trusted, and how it stands beside the scheduler's own.
#pragma once

#include <optional>
#include <string_view>

#include "core/cpu_time.h"

namespace cputally {

enum class Quality {
  running,  // the job goes on
  final,    // read at the scheduler's end of the job
  partial,  // a lower bound
};

// Why a figure is only a lower bound. State files store these by name.
enum class Gap {
  none,
  attached_late,
  attach_failed,
  cgroup_lost,
  unreadable,
  counter_reset,
  left_cgroup,
  never_ended,
  state_lost,
};

std::string_view name_of(Quality quality);
std::string_view name_of(Gap gap);
std::string_view explain(Gap gap);
std::optional<Gap> gap_named(std::string_view name);

struct Usage {
  CpuTime time;
  Quality quality = Quality::running;
  Gap gap = Gap::none;
};

// What the scheduler measured by itself, before any CPU factor.
struct SchedulerFigure {
  std::optional<Nanos> total;
  std::optional<CpuTime> parts;
  Nanos rounding{};  // how far its rounding alone can lift `total` above the truth
};

// Never lowers the scheduler's total. Within 50 ms + 1% the excess is what the job's first process
// used before it was attached, and is added; beyond that, processes left the cgroup.
Usage reconcile(Usage ours, const SchedulerFigure& theirs);

}  // namespace cputally
