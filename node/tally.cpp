#include "node/tally.h"

namespace cputally {
namespace {

Figure figure_of(const Usage& usage) {
  if (usage.gap == Gap::none) return {usage.time, usage.quality};
  return {usage.time, Quality::partial,
          std::string(usage.gap == Gap::left_cgroup ? "processes left its cgroup"
                                                    : explain(usage.gap))};
}

// The library names the job in its errors; here there is only one.
std::string cause_of(const Error& error, const JobInfo& info) {
  const std::string name = describe(info) + ": ";
  return error.message.substr(error.message.starts_with(name) ? name.size() : 0);
}

}  // namespace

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

std::optional<Figure> Tally::sample() {
  if (!job_) return std::nullopt;
  const auto usage = job_->sample();
  return usage ? std::optional(figure_of(*usage)) : std::nullopt;
}

Figure Tally::end(const CpuTime& seen) {
  if (!job_) return {seen, Quality::partial, fault_};
  const auto usage = job_->end({.scheduler = {.total = seen.total()}});
  Figure figure = usage
                      ? figure_of(*usage)
                      : Figure{seen, Quality::partial, cause_of(usage.error(), job_->state().info)};
  job_->close();
  if (seen.total() > figure.time.total()) figure.time = seen;
  return figure;
}

}  // namespace cputally
