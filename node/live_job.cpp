#include "node/live_job.h"

#include <algorithm>
#include <cstring>

#include "node/discovery.h"
#include "node/job_sources.h"

namespace cputally {
namespace {

Usage with_gap(Usage usage, Gap gap) {
  if (usage.gap == Gap::none) usage.gap = gap;
  usage.quality = usage.gap == Gap::none ? Quality::running : Quality::partial;
  return usage;
}

bool is_same_cgroup(const JobReader::Part& a, const JobReader::Part& b) {
  return a.place.version == b.place.version && a.source.inode == b.source.inode &&
         a.source.path == b.source.path;
}

Source source_for(Cgroups& cgroups, const RosterGroup& place) {
  Source source{place.version.value_or(CgroupVersion::v1), place.group.path, place.group.inode};
  const Hierarchy* hierarchy = place.version ? cgroups.get(source.version) : nullptr;
  // A copy may lie on a file system whose listings give other numbers than stat does.
  if (hierarchy != nullptr && (source.inode == 0 || !cgroups.is_live())) {
    source.inode = inode_of(*hierarchy, source.path).value_or(0);
  }
  return source;
}

// Our group for a job goes whenever the node runs none of its steps, and their time with it.
bool may_have_lost_steps(const RosterEntry& entry) {
  const auto is_later_step = [](const JobState* state) {
    return parse_number<uint32_t>(state->info.step).value_or(0) > 0;
  };
  const auto is_ours = [](const RosterGroup& each) { return each.group.layout->is_ours(); };
  return !entry.states.empty() && std::ranges::all_of(entry.states, is_later_step) &&
         std::ranges::any_of(entry.groups, is_ours);
}

}  // namespace

JobReader::JobReader(Cgroups& cgroups, RosterEntry entry)
    : cgroups_(&cgroups),
      key_(std::move(entry.key)),
      job_{.info = std::move(entry.info), .start = entry.start},
      gap_(entry.gap),
      has_state_(!entry.states.empty()) {
  if (gap_ != Gap::none) gap_text_ = explain(gap_);
  if (may_have_lost_steps(entry)) {
    mark(Gap::cgroup_lost, "steps that have ended on this node may be missing");
  }
  for (const JobState* state : entry.states) {
    if (state->gap != Gap::none) step_gaps_.emplace_back(state->info.step, state->gap);
  }
  job_.identity = std::hash<std::string>()(key_ + job_.info.run);
  parts_.reserve(entry.groups.size());
  for (RosterGroup& place : entry.groups) {
    const Source* stored = std::exchange(place.stored, nullptr);
    Source source = stored != nullptr ? *stored : source_for(cgroups, place);
    if (parts_.empty()) job_.identity += source.inode;
    parts_.push_back({std::move(place), std::move(source)});
  }
}

void JobReader::resume(JobReader& earlier) {
  const JobInfo& before = earlier.job_.info;
  if (!before.run.empty() && before.run != job_.info.run) return;
  const auto find_here = [&](const Part& old) {
    return std::ranges::find_if(parts_,
                                [&](const Part& part) { return is_same_cgroup(part, old); });
  };
  if (std::ranges::none_of(earlier.parts_,
                           [&](const Part& old) { return find_here(old) != parts_.end(); })) {
    return;
  }
  for (Part& old : earlier.parts_) {
    if (const auto here = find_here(old); here != parts_.end()) {
      *here = std::move(old);
    } else if (old.source.was_read) {
      parts_.push_back(std::move(old));
    }
  }
  if (job_.info.user.empty()) job_.info.user = before.user;
  if (!job_.info.cores) job_.info.cores = before.cores;
  job_.identity = earlier.job_.identity;
  highest_ = earlier.highest_;
}

size_t JobReader::held_descriptors() const {
  size_t count = 0;
  for (const Part& part : parts_) count += part.held;
  return count;
}

void JobReader::mark(Gap gap, std::string_view why) {
  if (gap_ != Gap::none) return;
  gap_ = gap;
  gap_text_ = why;
}

// Groups of one hierarchy never hold each other, so they add up.
JobReader::Sum JobReader::read_hierarchy(CgroupVersion version, size_t& spare_descriptors) {
  Sum sum;
  Gap gap = Gap::none;
  for (Part& part : parts_) {
    if (part.place.version != version) continue;
    const Source& source = part.source;
    const Status read = part.gauge.update(*cgroups_, part.source);
    const size_t needed = version == CgroupVersion::v1 ? 2 : 1;
    spare_descriptors += part.held;
    part.held = read && !source.is_lost && spare_descriptors >= needed ? needed : 0;
    spare_descriptors -= part.held;
    if (part.held == 0) part.gauge = {};

    sum.has_living_part |= !source.is_lost;
    if (!read) {
      gap = Gap::unreadable;
      sum.problem = read.error().message;
      if (read.error().code == 0) sum.problem += concat(" (in ", source.path, ')');
      continue;
    }
    if (gap == Gap::none && source.is_lost) gap = Gap::cgroup_lost;
    if (gap == Gap::none && source.counter.was_reset) gap = Gap::counter_reset;
    if (source.was_read) sum.usage = Usage{sum.usage.value_or(Usage()).time + source.counter.used};
  }
  if (sum.usage) sum.usage = with_gap(*sum.usage, gap);
  if (sum.problem.empty() && gap != Gap::none) sum.problem = explain(gap);
  return sum;
}

std::string JobReader::why_unmeasured() const {
  if (gap_ != Gap::none) return gap_text_;
  if (has_state_) return "none of its processes has started on this node";
  return concat("it has no cgroup that counts CPU time; see cputally setup ", job_.info.scheduler);
}

bool JobReader::read(size_t& spare_descriptors) {
  // The hierarchies hold the same processes, so the one that has seen most stands for the job.
  Sum v2 = read_hierarchy(CgroupVersion::v2, spare_descriptors);
  Sum v1 = read_hierarchy(CgroupVersion::v1, spare_descriptors);
  const bool takes_v1 = v2.usage ? v1.usage && v1.usage->time.total() > v2.usage->time.total()
                                 : v1.usage || v2.problem.empty();
  counted_ = takes_v1 ? CgroupVersion::v1 : CgroupVersion::v2;
  Sum& best = takes_v1 ? v1 : v2;

  job_.usage.reset();
  job_.problem = std::move(best.problem);
  if (best.usage) {
    job_.usage = with_gap(*best.usage, gap_);
    job_.usage->time = highest_ = advance(highest_, best.usage->time);
    if (job_.problem.empty()) job_.problem = gap_text_;
  } else if (job_.problem.empty()) {
    job_.problem = why_unmeasured();
  }
  const auto counts_time = [](const Part& part) { return part.place.version.has_value(); };
  return has_state_ || v1.has_living_part || v2.has_living_part ||
         std::ranges::none_of(parts_, counts_time);
}

void JobReader::read_steps() {
  std::vector<LiveStep>& steps = job_.steps;
  steps.clear();
  const Hierarchy* hierarchy = cgroups_->get(counted_);
  for (const Part& part : parts_) {
    if (part.place.version != counted_ || hierarchy == nullptr) continue;
    for (const StepGroup& group : find_steps(*hierarchy, part.place.group)) {
      const auto reading = hierarchy->read(group.path);
      if (!reading && cgroups_->is_live() && !inode_of(*hierarchy, group.path)) continue;
      LiveStep& step = steps.emplace_back(LiveStep{group.step});
      if (reading) step.usage = Usage{split(*reading)};
      if (!reading) step.problem = reading.error().message;
    }
  }
  std::ranges::sort(steps, [](const LiveStep& a, const LiveStep& b) {
    return ::strverscmp(a.step.c_str(), b.step.c_str()) < 0;
  });
  // Several daemons on one host each have their share of a step.
  std::vector<LiveStep> merged;
  for (LiveStep& step : steps) {
    if (merged.empty() || merged.back().step != step.step) {
      merged.push_back(std::move(step));
    } else if (std::optional<Usage>& sum = merged.back().usage; sum && step.usage) {
      sum->time += step.usage->time;
    } else if (sum) {
      merged.back() = std::move(step);
    }
  }
  for (const auto& [name, gap] : step_gaps_) {
    const auto step = std::ranges::find(merged, name, &LiveStep::step);
    if (step == merged.end()) continue;
    if (auto& usage = step->usage) usage = with_gap(*usage, gap);
    if (step->problem.empty()) step->problem = explain(gap);
  }
  steps = std::move(merged);
}

void JobReader::start_afresh() {
  for (Part& part : parts_) part.source.counter = Counter::starting_at(part.source.counter.last);
  highest_ = {};
  job_.info.user.clear();
  ++job_.identity;
}

}  // namespace cputally
