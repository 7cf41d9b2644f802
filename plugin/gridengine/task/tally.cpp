#include "plugin/gridengine/task/tally.h"

#include <algorithm>

#include "node/job.h"
#include "node/proc.h"
#include "plugin/gridengine/task/spool.h"

namespace cputally::gridengine {
namespace {

struct Task {
  std::unique_ptr<Node> node;
  std::unique_ptr<Job> job;
};

Result<Task> open_task(const std::optional<std::string>& config, pid_t keeper) {
  const auto info = read_spool_file("config").and_then(parse_task_config);
  if (!info) return pass(info);
  auto node = become_root().and_then(
      [&] { return Node::open({.config_path = config, .log = log_to_execd}); });
  if (!node) return fail(describe(*info), " is not measured: ", node.error().message);
  auto job =
      Job::open(**node, {.info = *info, .keeper_pid = keeper, .placement = Placement::by_queue});
  if (!job) return fail(describe(*info), " is not measured: ", job.error().message);
  return Task{std::move(*node), std::move(*job)};
}

// A site's prolog may move the shepherd, and so the job, to a cgroup of its own. Only cgroup2 tells
// where a dead process was.
bool has_left_our_group(const Task& task, pid_t shepherd) {
  const auto membership = read_proc(shepherd, "cgroup");
  Cgroups& cgroups = task.node->cgroups();
  return membership && std::ranges::any_of(task.job->state().sources, [&](const Source& source) {
           const Hierarchy* v2 =
               source.version == CgroupVersion::v2 ? cgroups.get(source.version) : nullptr;
           const auto path = v2 != nullptr ? cgroups.path_of(*v2, *membership) : std::nullopt;
           return path && !is_within(*path, source.path);
         });
}

Status record_task(const Task& task) {
  // A job that never started has no usage file, and its record no times.
  const auto text = read_spool_file("usage");
  const auto theirs = text.and_then(parse_task_usage);
  Ending ending;
  if (theirs) ending.scheduler = {.total = theirs->total(), .parts = *theirs};

  const auto usage = task.job->end(ending);
  if (!usage) return pass(usage);
  if (usage->quality != Quality::final || !task.node->config().correct_totals ||
      (!text && text.error().code == ENOENT)) {
    return {};
  }
  const Status written = theirs.and_then([&](const CpuTime&) {
    return replace_spool_file("usage", with_cpu_time(*text, usage->time));
  });
  if (!written) return fail(describe(task.job->state().info), ": ", written.error().message);
  task.job->mark_recorded();
  return {};
}

}  // namespace

bool Tally::begin(pid_t shepherd) const {
  const auto task = open_task(config_, keeper_);
  if (task && !task->node->is_included()) return false;
  const Status attached = task ? task->job->attach(shepherd) : pass(task);
  if (attached) return true;
  log_to_execd(LogLevel::error, attached.error().message);
  if (task) {
    task->job->end();
    task->job->close();
  }
  return false;
}

bool Tally::needs_samples(pid_t shepherd) {
  const auto path = parse_membership(read_proc(shepherd, "cgroup").value_or(""), CgroupVersion::v1);
  return path && enclosing_job(std::string_view(*path).substr(1), "gridengine");
}

void Tally::sample() const {
  const auto task = open_task(config_, keeper_);
  if (task && task->job->sample()) task->job->close();
}

void Tally::end(pid_t dead_shepherd) const {
  const auto task = open_task(config_, keeper_);
  if (!task) return log_to_execd(LogLevel::error, task.error().message);
  if (task->job->sample() && has_left_our_group(*task, dead_shepherd)) {
    task->job->mark(Gap::left_cgroup);
  }
  if (const Status recorded = record_task(*task); !recorded) {
    log_to_execd(LogLevel::error, recorded.error().message);
  }
  task->job->close();
}

}  // namespace cputally::gridengine
