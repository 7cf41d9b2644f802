#include "node/job_state.h"

#include <unistd.h>

#include "node/proc.h"

namespace cputally {

std::string describe(const JobInfo& info) {
  return concat("job ", info.id, info.step.empty() ? "" : ".", info.step);
}

bool Keeper::is_alive() const {
  if (pid == 0 && path.empty()) return true;
  if (!path.empty() && (::access(path.c_str(), F_OK) == 0 || errno != ENOENT)) return true;
  if (pid == 0) return false;
  const auto stat = read_process_stat(pid);
  if (!stat) return stat.error().code != ENOENT && stat.error().code != ESRCH;
  return !stat->has_exited && stat->start_ticks == start_ticks;
}

bool JobState::is_same_run(const JobState& other) const {
  const bool same_keeper =
      keeper.pid == 0 || other.keeper.pid == 0 ||
      (keeper.pid == other.keeper.pid && keeper.start_ticks == other.keeper.start_ticks);
  return boot_id == other.boot_id && info.run == other.info.run && same_keeper;
}

std::optional<Usage> JobState::usage() const {
  Usage sum{.gap = gap};
  bool was_read = false;
  for (const Source& source : sources) {
    was_read |= source.was_read;
    sum.time += source.counter.used;
    if (sum.gap == Gap::none && source.is_lost) sum.gap = Gap::cgroup_lost;
    if (sum.gap == Gap::none && source.counter.was_reset) sum.gap = Gap::counter_reset;
  }
  if (sum.gap != Gap::none) sum.quality = Quality::partial;
  return was_read ? std::optional(sum) : std::nullopt;
}

}  // namespace cputally
