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

bool is_login_session(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("session-") && name.ends_with(".scope");
}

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
      slot_(spec.slot),
      placement_(spec.placement),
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

// Finds or makes the cgroup for `pid`, and tells where in that hierarchy the process is now.
Result<Source> Job::place(pid_t pid, std::string_view membership, std::string& current) {
  const JobState& job = state();
  if (placement_ != Placement::transient) {
    if (auto theirs = scheduler_source(node_, job.info, slot_, membership)) return *theirs;
  }

  const auto hierarchy = node_.cgroups().for_own_groups(node_.config().hierarchy);
  if (!hierarchy) return pass(hierarchy);
  auto path = node_.cgroups().path_of(**hierarchy, membership);
  if (!path) {  // the first private mount has only now put every process in a v2 cgroup
    path = node_.cgroups().path_of(**hierarchy, read_proc(pid, "cgroup").value_or(""));
  }
  if (!path) return fail("process ", pid, " is in a cgroup outside ", (*hierarchy)->place());
  current = *path;

  // The scheduler would neither find the process in there to signal it, nor remove its cgroup.
  if (const auto around = enclosing_job(current, job.info.scheduler);
      around && !around->job.layout->is_ours() && !around->job.layout->is_reused()) {
    return fail("process ", pid, " is in ", (*hierarchy)->describe(current),
                ", which is not this job's cgroup but is named like another's");
  }
  // systemd removes a login's cgroup, and all in it, when the login ends: before the job does.
  const bool is_adopted = placement_ != Placement::transient && is_login_session(current);
  const auto origin =
      is_adopted ? node_.cgroups().path_of(**hierarchy, read_proc(0, "cgroup").value_or("")) : path;

  Source group =
      plan_own_group(**hierarchy, origin.value_or(current), job, placement_, node_.instance());
  if (const Status made = make_own_group(**hierarchy, group); !made) return pass(made);
  const auto inode = inode_of(**hierarchy, group.path);
  if (!inode) return pass(inode);
  group.inode = *inode;
  return group;
}

// As `place`, and makes the cgroup one of the job's. Process 0 is the caller, standing for its
// children to come.
Result<Source> Job::claim_place(pid_t pid, std::string_view membership, std::string& current) {
  JobState& job = record_.state();
  Result<Source> source;
  claim([&] {
    source = place(pid, membership, current);
    if (!source) return false;
    // The scheduler's cgroup holds the same processes.
    const bool has_changed = !source->is_ours() && drop_entrance();
    if (std::ranges::any_of(job.sources, [&](const Source& known) { return known.is(*source); })) {
      return has_changed;
    }
    job.sources.push_back(*source);
    return true;
  });
  return source;
}

void Job::prepare() {
  const auto membership = read_proc(0, "cgroup");
  if (!membership || state().was_claimed() || !node_.cgroups().v2_is_mounted() ||
      node_.config().hierarchy == HierarchyChoice::v1) {
    return;
  }
  std::string current;
  const auto group = claim_place(0, *membership, current);
  if (group && group->is_ours()) {
    entrance_ = {node_.cgroups().get(group->version), *group, *membership};
  }
}

void Job::enter() const {
  // If anything has moved it or its parent since, the group is not beneath its cgroup.
  if (!entrance_ || read_proc(0, "cgroup").value_or("") != entrance_->membership) return;
  entrance_->hierarchy->attach(child_path(entrance_->group.path, entrance_->group.leaf), 0);
}

bool Job::drop_entrance() {
  if (!entrance_) return false;
  release_own_group(*entrance_->hierarchy, entrance_->group);
  std::erase_if(record_.state().sources,
                [&](const Source& source) { return source.is(entrance_->group); });
  entrance_.reset();
  return true;
}

// Leaves no trace of a job that was prepared and never began.
void Job::abandon_if_unattached() {
  if (!entrance_) return;
  record_.refresh();
  if (state().attaches == 0 && drop_entrance()) record_.finish(false);
}

Status Job::attach(pid_t pid) {
  std::string current;
  const auto source = read_proc(pid, "cgroup").and_then([&](const std::string& membership) {
    return claim_place(pid, membership, current);
  });
  entrance_.reset();
  // Outside the lock: the kernel can make the first move after a quiet spell wait 10 ms.
  const Status moved = source.and_then([&](const Source& group) {
    const std::string leaf = child_path(group.path, group.leaf);
    if (!group.is_ours() || is_within(current, leaf)) return Status();
    return node_.cgroups().get(group.version)->attach(leaf, pid);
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
