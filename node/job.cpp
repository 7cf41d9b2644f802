#include "node/job.h"

#include <unistd.h>

#include <algorithm>

#include "node/job_sources.h"
#include "node/proc.h"
#include "node/sweep.h"

namespace cputally {
namespace {

constexpr size_t kLongestLabel = 256;
constexpr size_t kLongestFileName = 200;

Error not_measured(Gap gap) { return {concat("not measured, because ", explain(gap))}; }

Status check_names(const JobInfo& info, std::string_view instance) {
  if (info.scheduler.empty() || info.scheduler == "queue" ||
      info.scheduler.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") !=
          std::string::npos) {
    return fail_with(EINVAL, "a scheduler's name is lower-case letters and digits");
  }
  if (info.id.empty()) return fail_with(EINVAL, "a job needs an id");
  if (StateStore::file_name(info, instance).size() > kLongestFileName ||
      escape_name(info.run).size() > kLongestFileName) {
    return fail_with(EINVAL, "a job's id, step or run is too long");
  }
  return {};
}

}  // namespace

Result<std::unique_ptr<Job>> Job::open(Node& node, JobSpec spec) {
  if (const Status named = check_names(spec.info, node.instance()); !named) return pass(named);
  JobState fresh{.info = std::move(spec.info),
                 .host = node.name(),
                 .boot_id = node.boot_id(),
                 .keeper = {.pid = spec.keeper_pid, .path = spec.keeper_path}};
  JobInfo& info = fresh.info;
  for (std::string* label : {&info.user, &info.group, &info.account, &info.queue, &info.name}) {
    if (label->size() > kLongestLabel) label->resize(kLongestLabel);
  }
  if (spec.keeper_pid != 0) {
    const auto stat = read_process_stat(spec.keeper_pid);
    if (!stat) return pass(stat);
    fresh.keeper.start_ticks = stat->start_ticks;
  }
  return std::make_unique<Job>(node, spec, std::move(fresh));
}

Job::Job(Node& node, const JobSpec& spec, JobState fresh)
    : node_(node),
      record_(node, std::move(fresh)),
      rules_{spec.slot, spec.placement},
      is_one_task_(spec.is_one_task) {}

Failure Job::failed(const Error& error) {
  return Failure(Error{concat(describe(state().info), ": ", error.message), error.code});
}

// Changes the stored state, and begins the run if this is its first change.
void Job::claim(const std::function<bool()>& change) {
  JobState& job = record_.state();
  if (!job.was_claimed()) sweep_other_run(node_, job);
  record_.claim([&] {
    const bool begins = !job.was_claimed();
    if (begins) job.start = wall_now();
    return change() || begins;
  });
}

// Finds or makes the cgroup for `pid`, as one of the job's. Process 0 is the caller, standing for
// its children to come.
Result<Place> Job::claim_place(pid_t pid, std::string_view membership) {
  JobState& job = record_.state();
  Result<Place> place;
  claim([&] {
    place = find_place(node_, job, rules_, pid, membership).and_then([&](Place found) {
      return make_place(node_, std::move(found));
    });
    if (!place) return false;
    const Source& source = place->source;
    // Left empty, it could be pruned and make the figure partial; or hold what `source` does too.
    const bool has_changed = entrance_ && !entrance_->is_at(source);
    if (has_changed) drop_entrance();
    if (std::ranges::any_of(job.sources, [&](const Source& known) { return known.is(source); })) {
      return has_changed;
    }
    job.sources.push_back(source);
    return true;
  });
  return place;
}

void Job::prepare() {
  const auto membership = read_proc(0, "cgroup");
  // Sweeping up another run looks up names, and a child must not inherit that lookup's locks.
  if (!membership || state().was_claimed() || record_.displaces_a_run() ||
      !node_.cgroups().v2_is_mounted()) {
    return;
  }
  const auto place = find_place(node_, state(), rules_, 0, *membership);
  if (!place || !place->source.is_ours() || place->source.version != CgroupVersion::v2) return;
  // Even if it is only half made, so that the half is removed.
  entrance_ = {node_.cgroups().get(CgroupVersion::v2), *place, *membership};
  claim_place(0, *membership);
}

void Job::enter() const {
  // If anything has moved it or its parent since, the group is not beneath its cgroup.
  if (!entrance_ || read_proc(0, "cgroup").value_or("") != entrance_->membership) return;
  entrance_->hierarchy->attach(entrance_->place.leaf(), 0);
}

void Job::drop_entrance() {
  release_own_group(*entrance_->hierarchy, entrance_->place.source);
  std::erase_if(record_.state().sources,
                [&](const Source& source) { return entrance_->is_at(source); });
  entrance_.reset();
}

// Leaves no trace of a job that was prepared and never began.
void Job::abandon_if_unattached() {
  if (!entrance_) return;
  record_.refresh();
  if (state().attaches != 0) return;
  drop_entrance();
  record_.finish(false);
}

Status Job::attach(pid_t pid) {
  const auto place = read_proc(pid, "cgroup").and_then([&](const std::string& membership) {
    return claim_place(pid, membership);
  });
  entrance_.reset();
  // Outside the lock: the kernel can make the first move after a quiet spell wait 10 ms.
  const Status moved = place.and_then([&](const Place& to) {
    if (!to.source.is_ours() || is_within(to.current, to.leaf())) return Status();
    return node_.cgroups().get(to.source.version)->attach(to.leaf(), pid);
  });
  if (!moved) {
    record_.hush();  // the caller logs the failure, and one line is enough
    claim([&] {
      return std::exchange(record_.state().gap, Gap::attach_failed) != Gap::attach_failed;
    });
    return failed(moved.error());
  }
  if (std::exchange(has_attached_, true) && is_one_task_) return {};
  // Only now, so that a caller that is killed on the way leaves a task short. The job's keeper
  // need not store the count: if it is killed, the job is swept up as partial anyway.
  const auto count = [&] { return ++record_.state().attaches > 0; };
  if (state().keeper.pid == ::getpid() && state().keeper.path.empty()) {
    is_unsaved_ = count();
  } else {
    record_.claim(count);
  }
  return {};
}

void Job::mark(Gap gap) {
  record_.claim([&] { return std::exchange(record_.state().gap, gap) != gap; });
}

Status Job::find_sources(bool must_be_fresh) {
  JobState& job = record_.state();
  if (!job.sources.empty()) return {};
  if (job.gap == Gap::attach_failed) return Failure(not_measured(job.gap));
  auto found = search_sources(node_, job, must_be_fresh);
  if (!found) return pass(found);
  job.sources = std::move(*found);
  for (const Source& source : job.sources) {
    // Without its keeper, the group cannot be told from that of an earlier run.
    if (source.is_ours() && source.leaf != leaf_name(job)) job.gap = Gap::state_lost;
  }
  if (!job.sources.empty()) return {};
  if (job.gap != Gap::none) return Failure(not_measured(job.gap));
  return Failure(Error{"no process of it was seen on this node", kUnseen});
}

bool Job::is_in_scheduler_cgroup() {
  return find_sources(true) && std::ranges::none_of(state().sources, &Source::is_ours);
}

Status Job::update_sources() {
  std::vector<Source>& sources = record_.state().sources;
  gauges_.resize(sources.size());
  Status status;
  for (size_t i = 0; i < sources.size(); ++i) {
    if (Status updated = gauges_[i].update(node_.cgroups(), sources[i]); !updated) status = updated;
  }
  return status;
}

Result<Usage> Job::sample() {
  const Status read = find_sources(false).and_then([&] { return update_sources(); });
  if (!read) return failed(read.error());
  is_unsaved_ = true;
  const auto usage = state().usage();
  if (!usage) return failed(not_measured(Gap::cgroup_lost));
  return *usage;
}

Result<Usage> Job::end(const Ending& ending) {
  abandon_if_unattached();
  record_.refresh();
  JobState& job = record_.state();
  const Status read = find_sources(true).and_then([&] { return update_sources(); });
  if (job.gap == Gap::none && job.attaches < ending.tasks && !is_in_scheduler_cgroup()) {
    job.gap = Gap::attached_late;
  }
  if (!read && read.error().code == kUnseen) {
    return failed(job.gap == Gap::none ? read.error() : not_measured(job.gap));
  }
  if (!read && job.gap == Gap::none) job.gap = Gap::unreadable;

  CpuTime time = ending.before_attach;
  for (Source& source : job.sources) {
    time += Gauge::final_time(node_.cgroups(), source);
    if (ending.sampled_last && source.was_read && !source.is_ours()) source.is_lost = false;
  }
  auto usage = job.usage();
  outcome_ = Outcome{.end = wall_now(),
                     .gap = job.gap != Gap::none ? job.gap : Gap::cgroup_lost,
                     .scheduler = ending.scheduler,
                     .cpu_factor = ending.cpu_factor,
                     .run = ending.run};
  if (!usage) {
    return failed(read ? not_measured(outcome_->gap) : read.error());
  }

  usage->time = time;
  if (usage->gap == Gap::none) usage->quality = Quality::final;
  usage = reconcile(*usage, ending.scheduler);
  outcome_->time = usage->time;
  outcome_->gap = usage->gap;
  if (usage->gap != Gap::none) {
    // Those two were logged when they happened.
    const bool is_news = usage->gap != Gap::attach_failed && usage->gap != Gap::state_lost;
    node_.log()(is_news ? LogLevel::warning : LogLevel::info, describe(job.info),
                ": only a lower bound, because ",
                read ? explain(usage->gap) : read.error().message);
  }
  return *usage;
}

void Job::mark_recorded() {
  if (outcome_) outcome_->recorded = true;
}

void Job::close() {
  gauges_.clear();
  abandon_if_unattached();
  if (!outcome_) {
    if (std::exchange(is_unsaved_, false)) record_.save();
    return;
  }
  const bool is_journalled = state().has_ended;
  record_.finish(!release_groups(node_, state(), Waiting::briefly));
  const bool in_time = is_journalled || journal(node_, state(), *outcome_);
  outcome_.reset();
  is_unsaved_ = false;
  if (in_time && node_.store() != nullptr && node_.store()->take_turn(std::chrono::seconds(10))) {
    sweep(node_);
  }
}

}  // namespace cputally
