#include "core/usage.h"

#include <array>

namespace cputally {
namespace {

struct GapText {
  std::string_view name;
  std::string_view explanation;
};

constexpr std::array<GapText, 9> kGaps{{
    {"none", "complete"},
    {"attached_late", "some of it was running before cputally saw it"},
    {"attach_failed", "one of its tasks could not be put in a cgroup"},
    {"cgroup_lost", "its cgroup was removed before it ended"},
    {"unreadable", "its cgroup could not be read"},
    {"counter_reset", "its cgroup's counter was reset"},
    {"left_cgroup", "the scheduler counted more, so processes left its cgroup"},
    {"never_ended", "the scheduler never reported its end"},
    {"state_lost", "its state file could not be read"},
}};

}  // namespace

std::string_view name_of(Quality quality) {
  constexpr std::array<std::string_view, 3> kNames{"running", "final", "partial"};
  return kNames.at(static_cast<size_t>(quality));
}

std::string_view name_of(Gap gap) { return kGaps.at(static_cast<size_t>(gap)).name; }

std::string_view explain(Gap gap) { return kGaps.at(static_cast<size_t>(gap)).explanation; }

std::optional<Gap> gap_named(std::string_view name) {
  for (size_t i = 0; i < kGaps.size(); ++i) {
    if (kGaps[i].name == name) return static_cast<Gap>(i);
  }
  return std::nullopt;
}

Usage reconcile(Usage ours, const SchedulerFigure& theirs) {
  if (!theirs.total || ours.quality == Quality::partial) return ours;
  const Nanos total = ours.time.total();
  const Nanos least = *theirs.total - theirs.rounding;
  if (least > total + std::chrono::milliseconds(50) + total / 100) {
    return {ours.time, Quality::partial, Gap::left_cgroup};
  }
  if (least > total) ours.time = stretch(ours.time, least);
  return ours;
}

}  // namespace cputally
