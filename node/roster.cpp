#include "node/roster.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "node/cgroups.h"

namespace cputally {
namespace {

std::string job_key(std::string_view scheduler, std::string_view id) {
  return concat(scheduler, '/', id);
}

// Two daemons on one host may each have a slot1, so a slot goes by its directory's whole name.
std::string group_key(const JobGroup& group) {
  const std::string_view name = std::string_view(group.path).substr(group.path.rfind('/') + 1);
  return job_key(group.scheduler, group.layout->is_reused() ? name : group.id);
}

void take_facts(RosterEntry& entry) {
  JobInfo& info = entry.info;
  // A step may have a name of its own; the batch script's is the job's.
  std::stable_partition(entry.states.begin(), entry.states.end(),
                        [](const JobState* state) { return state->info.step == "batch"; });
  std::map<std::string_view, uint32_t> cores_by_daemon;
  for (const JobState* state : entry.states) {
    for (auto member : {&JobInfo::run, &JobInfo::user, &JobInfo::group, &JobInfo::account,
                        &JobInfo::queue, &JobInfo::name}) {
      if ((info.*member).empty()) info.*member = state->info.*member;
    }
    info.has_numeric_owner |= state->info.has_numeric_owner;
    if (const auto cores = state->info.cores) {
      cores_by_daemon[state->host] = std::max(cores_by_daemon[state->host], *cores);
    }
    if (state->start != WallTime()) {
      entry.start = std::min(entry.start.value_or(state->start), state->start);
    }
    if (entry.gap == Gap::none) entry.gap = state->gap;
  }
  for (const auto& [daemon, cores] : cores_by_daemon) info.cores = info.cores.value_or(0) + cores;
}

class Roster {
 public:
  explicit Roster(const std::vector<Sighting>& sightings) : sightings_(sightings) {
    size_t most = 0;
    for (const Sighting& sighting : sightings) most = std::max(most, sighting.groups.size());
    entries_.reserve(most);
    places_.reserve(most);
    for (const Sighting& sighting : sightings) {
      for (const JobGroup& group : sighting.groups) {
        entry_for(group_key(group), group.scheduler, group.id)
            .groups.push_back({group, sighting.root, sighting.version});
      }
    }
  }

  void add(const JobState& state) {
    const std::string key = job_key(state.info.scheduler, state.info.id);
    if (state.has_ended) {
      ended_.push_back(key);
      return;
    }
    entry_for(key, state.info.scheduler, state.info.id).states.push_back(&state);
    for (const Source& source : state.sources) add_source(key, state, source);
  }

  std::vector<RosterEntry> finish() && {
    // Our groups outlast their job while a process that it left cannot be moved out.
    for (const std::string& key : ended_) {
      const auto place = places_.find(key);
      if (place == places_.end() || !entries_[place->second].states.empty()) continue;
      std::erase_if(entries_[place->second].groups,
                    [](const RosterGroup& each) { return each.group.layout->is_ours(); });
    }
    std::erase_if(entries_, [](const RosterEntry& entry) {
      return entry.groups.empty() && entry.states.empty();
    });
    for (RosterEntry& entry : entries_) {
      take_facts(entry);
      // Without its baseline, a slot's cgroup may hold the time of earlier jobs.
      if (entry.states.empty()) continue;
      std::erase_if(entry.groups, [](const RosterGroup& each) {
        return each.group.layout->is_reused() && each.version && each.stored == nullptr;
      });
    }
    return std::move(entries_);
  }

 private:
  RosterEntry& entry_for(const std::string& key, const std::string& scheduler,
                         const std::string& id) {
    const auto [place, is_new] = places_.try_emplace(key, entries_.size());
    if (is_new) entries_.push_back({.key = key, .info = {.scheduler = scheduler, .id = id}});
    return entries_[place->second];
  }

  static RosterGroup* group_holding(RosterEntry& entry, const Source& source) {
    const auto found = std::ranges::find_if(entry.groups, [&](const RosterGroup& each) {
      return each.version == source.version && is_within(source.path, each.group.path);
    });
    return found == entry.groups.end() ? nullptr : &*found;
  }

  void add_source(const std::string& key, const JobState& state, const Source& source) {
    RosterEntry& entry = entries_[places_.at(key)];
    RosterGroup* holder = group_holding(entry, source);
    if (holder == nullptr) holder = adopt(entry, state, source);
    if (holder == nullptr || holder->group.path != source.path) return;
    if (holder->group.inode == source.inode || holder->group.inode == 0) {
      holder->stored = &source;
    } else if (entry.gap == Gap::none) {
      entry.gap = Gap::cgroup_lost;
    }
  }

  // The source's cgroup goes by another name than the job's (a slot, a SLUID), or the walk did not
  // find it: it is gone, or lies inside another scheduler's job.
  RosterGroup* adopt(RosterEntry& entry, const JobState& state, const Source& source) {
    auto enclosing = enclosing_job(source.path, state.info.scheduler);
    if (!enclosing) return nullptr;
    const auto place = places_.find(group_key(enclosing->job));
    if (place != places_.end() && &entries_[place->second] != &entry) {
      RosterEntry& other = entries_[place->second];
      const RosterGroup* found = group_holding(other, source);
      const bool is_remade = found != nullptr && found->group.path == source.path &&
                             found->group.inode != source.inode;
      if (found != nullptr && !is_remade) {
        std::ranges::move(std::exchange(other.groups, {}), std::back_inserter(entry.groups));
        return group_holding(entry, source);
      }
    }
    const auto sighting = std::ranges::find(sightings_, source.version, &Sighting::version);
    const int root = sighting == sightings_.end() ? -1 : sighting->root;
    return &entry.groups.emplace_back(RosterGroup{std::move(enclosing->job), root, source.version});
  }

  const std::vector<Sighting>& sightings_;
  std::vector<RosterEntry> entries_;
  std::unordered_map<std::string, size_t> places_;
  std::vector<std::string> ended_;
};

}  // namespace

std::vector<RosterEntry> draw_up_roster(const std::vector<Sighting>& sightings,
                                        const std::vector<const JobState*>& states) {
  Roster roster(sightings);
  for (const JobState* state : states) roster.add(*state);
  return std::move(roster).finish();
}

}  // namespace cputally
