#include "cli/top/activity.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/rate.h"

namespace cputally::cli {
namespace {

// Less than this is the noise of a job that only waits.
constexpr double kIdleCores = 0.05;
// A job that just fills its cores must not flicker: a reading can lag a tick on each.
constexpr double kOverAllocation = 1.05;

void add_to_group(TopRow& group, const TopRow& job) {
  ++group.jobs;
  group.cores = group.cores && job.cores ? std::optional(*group.cores + *job.cores) : std::nullopt;
  group.is_partial |= job.is_partial || !job.total || !group.total;
  if (job.total) group.total = group.total.value_or(Nanos{}) + *job.total;
  // A job that has only just started has no rate yet, and must not blank its whole group.
  if (job.busy) {
    const BusyCores sum = group.busy.value_or(BusyCores{});
    group.busy = BusyCores{sum.user + job.busy->user, sum.system + job.busy->system};
  }
  for (size_t i = 0; i < kHistoryLength; ++i) {
    float& sum = group.history[i];
    if (!std::isnan(job.history[i])) sum = (std::isnan(sum) ? 0 : sum) + job.history[i];
  }
}

std::vector<TopRow> grouped(const std::vector<TopRow>& jobs, TopGroup by) {
  std::map<std::string_view, TopRow> groups;
  for (const TopRow& job : jobs) {
    const std::string_view key = by == TopGroup::user ? job.owner : job.queue;
    const auto [group, is_new] = groups.try_emplace(key, job);
    if (!is_new) add_to_group(group->second, job);
    group->second.label = group->second.owner = key;
  }
  std::vector<TopRow> rows;
  rows.reserve(groups.size());
  for (const auto& [key, group] : groups) rows.push_back(group);
  return rows;
}

// The highest comes first, and unknown last.
double sort_weight(const TopRow& row, TopSort sort) {
  switch (sort) {
    case TopSort::use:
      return row.busy ? row.busy->total() : -1;
    case TopSort::system:
      return row.busy ? row.busy->system : -1;
    case TopSort::total:
      return row.total ? to_seconds(*row.total) : -1;
    case TopSort::cores:
      return row.cores.value_or(0);
    default:
      return 0;
  }
}

}  // namespace

bool TopRow::is_idle() const { return busy && busy->total() < kIdleCores; }

bool TopRow::is_over() const { return busy && cores && busy->total() > *cores * kOverAllocation; }

bool TopRow::is_in_kernel() const { return busy && !is_idle() && busy->system > busy->user; }

void Activity::observe(const std::vector<const LiveJob*>& jobs,
                       std::chrono::steady_clock::time_point now) {
  const auto elapsed = now - std::exchange(last_, now);
  jobs_.clear();
  for (const LiveJob* job : jobs) {
    const auto [place, is_new] = tracks_.try_emplace(job->identity);
    Track& track = place->second;
    if (is_new) track.history.fill(NAN);
    const auto time = job->usage ? std::optional(job->usage->time) : std::nullopt;
    track.busy.reset();
    if (time && track.time) {
      const auto user = cores_used(time->user - track.time->user, elapsed);
      const auto system = cores_used(time->system - track.time->system, elapsed);
      if (user && system) track.busy = BusyCores{*user, *system};
    }
    std::shift_left(track.history.begin(), track.history.end(), 1);
    track.history.back() = track.busy ? static_cast<float>(track.busy->total()) : NAN;
    track.time = time;
    track.is_present = true;
    jobs_.emplace_back(job, &track);
  }
  for (auto track = tracks_.begin(); track != tracks_.end();) {
    track = std::exchange(track->second.is_present, false) ? ++track : tracks_.erase(track);
  }
}

std::vector<TopRow> Activity::rows(const std::optional<std::string>& user) const {
  std::vector<TopRow> rows;
  rows.reserve(jobs_.size());
  for (const auto& [job, track] : jobs_) {
    const JobInfo& info = job->info;
    if (user && info.user != *user) continue;
    TopRow& row = rows.emplace_back(TopRow{.label = info.id,
                                           .owner = info.user,
                                           .queue = info.queue,
                                           .name = info.name,
                                           .cores = info.cores,
                                           .busy = track->busy,
                                           .history = track->history});
    if (const auto& usage = job->usage) {
      row.total = usage->time.total();
      row.is_partial = usage->quality == Quality::partial;
    }
  }
  return rows;
}

std::vector<TopRow> arrange(std::vector<TopRow> jobs, const TopView& view) {
  std::vector<TopRow> rows =
      view.group == TopGroup::none ? std::move(jobs) : grouped(jobs, view.group);
  // They come in the order of their labels, which so breaks ties.
  std::ranges::stable_sort(rows, [&](const TopRow& a, const TopRow& b) {
    if (view.sort == TopSort::user) return a.owner < b.owner;
    return sort_weight(a, view.sort) > sort_weight(b, view.sort);
  });
  if (view.reverse) std::ranges::reverse(rows);
  return rows;
}

}  // namespace cputally::cli
