#include "node/job_record.h"

#include <algorithm>

namespace cputally {
namespace {

void merge_source(std::vector<Source>& sources, Source stored) {
  const auto known =
      std::ranges::find_if(sources, [&](const Source& source) { return source.is(stored); });
  if (known == sources.end()) {
    sources.push_back(std::move(stored));
    return;
  }
  stored.is_lost |= known->is_lost;
  stored.counter.was_reset |= known->counter.was_reset;
  if (!known->was_read || stored.counter.used.total() > known->counter.used.total()) {
    *known = std::move(stored);
  } else {
    known->is_lost = stored.is_lost;
    known->counter.was_reset = stored.counter.was_reset;
  }
}

// The caller's facts are the newer ones; the file's fill the blanks.
void merge_state(JobState& ours, JobState stored) {
  if (ours.info.user.empty()) ours.info.has_numeric_owner = stored.info.has_numeric_owner;
  for (auto member :
       {&JobInfo::user, &JobInfo::group, &JobInfo::account, &JobInfo::queue, &JobInfo::name}) {
    if ((ours.info.*member).empty()) ours.info.*member = std::move(stored.info.*member);
  }
  if (!ours.info.cores) ours.info.cores = stored.info.cores;
  if (!ours.info.nodes) ours.info.nodes = stored.info.nodes;
  if (ours.keeper.pid == 0) {
    ours.keeper.pid = stored.keeper.pid;
    ours.keeper.start_ticks = stored.keeper.start_ticks;
  }
  if (ours.keeper.path.empty()) ours.keeper.path = std::move(stored.keeper.path);
  if (stored.start != WallTime()) ours.start = stored.start;
  if (stored.gap != Gap::none) ours.gap = stored.gap;
  ours.attaches = std::max(ours.attaches, stored.attaches);
  ours.has_ended |= stored.has_ended;
  for (Source& source : stored.sources) merge_source(ours.sources, std::move(source));
}

}  // namespace

JobRecord::JobRecord(Node& node, JobState fresh)
    : node_(node),
      state_(std::move(fresh)),
      file_(StateStore::file_name(state_.info, node.instance())) {
  displaces_a_run_ = node_.store() != nullptr && merge_from_file() == Found::other_run;
}

JobRecord::Found JobRecord::merge_from_file() {
  auto stored = node_.store()->load(file_);
  if (!stored) {
    // It may have said that the figure is partial.
    if (!is_known_ && state_.gap == Gap::none) state_.gap = Gap::state_lost;
    complain(stored.error());
    return stored.error().code == EPROTONOSUPPORT ? Found::newer : Found::damaged;
  }
  if (!*stored) return Found::nothing;
  if (!state_.is_same_run(**stored)) return Found::other_run;
  merge_state(state_, std::move(**stored));
  is_known_ = was_stored_ = true;
  return Found::this_run;
}

void JobRecord::refresh() {
  if (node_.store() != nullptr) merge_from_file();
}

void JobRecord::claim(const std::function<bool()>& change) {
  if (node_.store() == nullptr) return static_cast<void>(change());
  const auto held = lock();
  if (!held) complain(held.error());
  const Found found = merge_from_file();
  const bool has_changed = change();
  is_known_ = true;
  if (found == Found::this_run ? has_changed : found != Found::newer) write();
}

void JobRecord::save() {
  if (node_.store() == nullptr) return;
  const auto held = lock();
  if (!held) return complain(held.error());
  const Found found = merge_from_file();
  if (found == Found::this_run || found == Found::damaged ||
      (found == Found::nothing && !was_stored_)) {
    write();
  }
}

void JobRecord::finish(bool cgroups_are_left) {
  if (node_.store() == nullptr) return;
  const auto held = lock();
  const auto stored = node_.store()->load(file_);
  if (stored && *stored && (*stored)->boot_id == state_.boot_id && !state_.is_same_run(**stored)) {
    return;
  }
  state_.has_ended = true;
  if (cgroups_are_left) return write();
  node_.store()->remove(file_);
}

void JobRecord::write() {
  const Status saved = node_.store()->save(file_, state_);
  if (!saved) complain(saved.error());
  was_stored_ |= saved.has_value();
}

void JobRecord::complain(const Error& error) {
  if (std::exchange(has_complained_, true)) return;
  node_.log()(LogLevel::warning, describe(state_.info), ": state: ", error.message);
}

}  // namespace cputally
