#include "node/tally.h"

#include <algorithm>

#include "node/process_tree.h"

namespace cputally {
namespace {

// The library names the job in its errors; here there is only one.
std::string cause_of(const Error& error, const JobInfo& info) {
  const std::string name = describe(info) + ": ";
  return error.message.substr(error.message.starts_with(name) ? name.size() : 0);
}

}  // namespace

CpuTime without(const CpuTime& whole, const CpuTime& part) {
  const Nanos total = std::max(whole.total() - part.total(), Nanos());
  const Nanos user = std::clamp(whole.user - part.user, Nanos(), total);
  return {user, total - user};
}

Tally::Tally(Node& node, const Result<JobSpec>& spec, pid_t command) {
  auto job = spec ? Job::open(node, *spec) : pass(spec);
  const Status attached = job ? (*job)->attach(command) : pass(job);
  if (attached) {
    job_ = std::move(*job);
    return;
  }
  fault_ = cause_of(attached.error(), spec ? spec->info : JobInfo());
  if (!job) return;
  // A group may have been made before the move was refused.
  (*job)->end();
  (*job)->close();
}

void Tally::mark(Gap gap) {
  if (job_) job_->mark(gap);
}

void Tally::leave_out(pid_t lodger) {
  if (const auto before = time_of_process(lodger)) {
    lodger_ = lodger;
    lodger_before_ = lodger_latest_ = *before;
  }
}

Figure Tally::figure_of(Usage usage) {
  if (lodger_ != 0) lodger_latest_ = time_of_process(lodger_).value_or(lodger_latest_);
  usage.time = without(usage.time, without(lodger_latest_, lodger_before_));
  return {usage.time, usage.quality, usage.gap == Gap::none ? "" : std::string(explain(usage.gap))};
}

std::optional<Figure> Tally::sample() {
  if (!job_) return std::nullopt;
  const auto usage = job_->sample();
  if (!usage) return std::nullopt;
  Figure figure = figure_of(*usage);
  figure.time = sampled_ = advance(sampled_, figure.time);
  return figure;
}

Figure Tally::end(const CpuTime& seen) {
  if (!job_) return {seen, Quality::partial, fault_};
  const auto usage = job_->end();
  Figure figure = usage
                      ? figure_of(*usage)
                      : Figure{seen, Quality::partial, cause_of(usage.error(), job_->state().info)};
  job_->close();
  const Usage checked = reconcile({figure.time, figure.quality}, {.total = seen.total()});
  if (checked.gap == Gap::left_cgroup) return {seen, Quality::partial, "processes left its cgroup"};
  figure.time = seen.total() > checked.time.total() ? seen : checked.time;
  return figure;
}

}  // namespace cputally
