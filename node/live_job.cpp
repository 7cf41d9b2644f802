#include "node/live_job.h"

#include <algorithm>

#include "node/job_sources.h"

namespace cputally {
namespace {

bool is_same_cgroup(const JobReader::Part& a, const JobReader::Part& b) {
  return a.place.version == b.place.version && a.source.inode == b.source.inode &&
         a.source.path == b.source.path;
}

bool is_gone(const Hierarchy& hierarchy, const Source& source) {
  const auto inode = inode_of(hierarchy, source.path);
  return inode ? *inode != source.inode : inode.error().code == ENOENT;
}

Source source_for(Cgroups& cgroups, const RosterGroup& place) {
  const JobGroup& group = place.group;
  Source source = place.stored != nullptr
                      ? *place.stored
                      : Source{place.version.value_or(CgroupVersion{}), group.path, group.inode};
  // A copy may lie on a file system whose listings give other numbers than stat does.
  if (!place.version || (group.inode != 0 && cgroups.is_live())) return source;
  if (const Hierarchy* hierarchy = cgroups.get(source.version)) {
    if (place.stored == nullptr) source.inode = inode_of(*hierarchy, source.path).value_or(0);
    source.is_lost |= is_gone(*hierarchy, source);
  }
  return source;
}

// Our group for a job goes whenever the node runs none of its steps, and their time with it.
bool may_have_lost_steps(const RosterEntry& entry) {
  const auto is_later_step = [](const JobState* state) {
    // Slurm counts from 0, and Grid Engine from 1.HOST.
    std::string_view step = state->info.step;
    const auto number = parse_number<uint32_t>(take_until(step, '.'));
    return number.value_or(0) > (step.empty() ? 0U : 1U);
  };
  const auto is_ours = [](const RosterGroup& each) { return each.group.layout->is_ours(); };
  return !entry.states.empty() && std::ranges::all_of(entry.states, is_later_step) &&
         std::ranges::any_of(entry.groups, is_ours);
}

}  // namespace

Usage with_gap(Usage usage, Gap gap) {
  if (usage.gap == Gap::none) usage.gap = gap;
  usage.quality = usage.gap == Gap::none ? Quality::running : Quality::partial;
  return usage;
}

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
    Source source = source_for(cgroups, place);
    place.stored = nullptr;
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
      old.source.is_lost = true;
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

// Unlike a plugin's gauge, this has the cgroup's inode fresh from a walk, and need not check it.
Status JobReader::update(Part& part, OpenParents& parents) {
  Source& source = part.source;
  if (source.is_lost) return {};
  if (!part.meter) {
    const Hierarchy* hierarchy = cgroups_->get(source.version);
    if (hierarchy == nullptr) return fail("its cgroup hierarchy is not mounted");
    OpenParent& parent = parents[hierarchy->root()];
    parent.enter(hierarchy->root(), {.path = source.path});
    auto opened = hierarchy->open_in(parent.get(), source.path);
    source.is_lost = !opened && is_gone(*hierarchy, source);
    if (!opened) return source.is_lost ? Status() : pass(opened);
    part.meter = std::move(*opened);
  }
  const auto reading = part.meter->read();
  source.is_lost = !reading && reading.error().code == ENODEV;
  if (!reading) return source.is_lost ? Status() : pass(reading);
  source.counter.observe(*reading);
  source.was_read = true;
  return {};
}

// Groups of one hierarchy never hold each other, so they add up.
JobReader::Sum JobReader::read_hierarchy(CgroupVersion version, OpenParents& parents,
                                         size_t& spare_descriptors) {
  Sum sum;
  Gap gap = Gap::none;
  for (Part& part : parts_) {
    if (part.place.version != version) continue;
    const Source& source = part.source;
    const Status read = update(part, parents);
    const size_t needed = version == CgroupVersion::v1 ? 2 : 1;
    spare_descriptors += part.held;
    part.held = read && !source.is_lost && spare_descriptors >= needed ? needed : 0;
    spare_descriptors -= part.held;
    if (part.held == 0) part.meter.reset();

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

bool JobReader::read(OpenParents& parents, size_t& spare_descriptors) {
  // The hierarchies hold the same processes, so the one that has seen most stands for the job.
  Sum v2 = read_hierarchy(CgroupVersion::v2, parents, spare_descriptors);
  Sum v1 = read_hierarchy(CgroupVersion::v1, parents, spare_descriptors);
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
  const bool has_counter = std::ranges::any_of(parts_, counts_time);
  job_.is_uncounted =
      gap_ == Gap::attach_failed || (!has_counter && (!has_state_ || gap_ != Gap::none));
  return has_state_ || v1.has_living_part || v2.has_living_part || !has_counter;
}

void JobReader::start_afresh() {
  for (Part& part : parts_) part.source.counter = Counter::starting_at(part.source.counter.last);
  highest_ = {};
  if (!has_state_) job_.info = {job_.info.scheduler, parts_.front().place.group.id};
  ++job_.identity;
}

}  // namespace cputally
