#include "node/sweep.h"

#include <sys/stat.h>

#include "core/deadline.h"
#include "node/gauge.h"
#include "node/job_sources.h"
#include "node/owners.h"

namespace cputally {
namespace {

// False if the journal is stuck.
bool sweep_file(Node& node, const std::string& name,
                const std::function<bool(const JobState&)>& is_dead) {
  const StateStore& store = *node.store();
  const auto load_if_dead = [&]() -> std::optional<JobState> {
    auto state = store.load(name).value_or(std::nullopt);
    return state && is_dead(*state) ? state : std::nullopt;
  };
  if (!load_if_dead()) return true;
  const auto held = store.lock(name, std::chrono::milliseconds(100));
  auto state = held ? load_if_dead() : std::nullopt;
  if (!state) return true;

  Outcome outcome{.end = wall_now(), .gap = Gap::never_ended};
  for (Source& source : state->sources) {
    if (state->boot_id != node.boot_id()) source.is_lost = true;
    Gauge().update(node.cgroups(), source);  // failing that, the last sample stands
  }
  if (const auto usage = state->usage()) outcome.time = usage->time;
  // One that was only sampled may have ended, and been journalled, while that sample was taken.
  const bool needs_line = state->was_claimed() && !std::exchange(state->has_ended, true);
  if (release_groups(node, *state, Waiting::never)) {
    store.remove(name);
  } else if (!store.save(name, *state)) {
    return true;  // or every sweep would journal it again
  }
  node.log()(LogLevel::info, describe(state->info), ": swept up");
  return !needs_line || journal(node, *state, outcome);
}

// A draft that its writer did not live to rename, or a file that no job has come to mend.
bool is_stale_rubbish(const StateStore& store, const std::string& name) {
  struct stat status {};
  if (::stat(store.path_of(name).c_str(), &status) != 0) return false;
  const std::chrono::seconds age(::time(nullptr) - status.st_mtime);
  if (name.starts_with('.')) return age > std::chrono::minutes(1);
  if (age < std::chrono::days(30)) return false;
  const auto state = store.load(name);
  return !state && state.error().code == 0;
}

bool is_left_over(const Node& node, const JobState& state) {
  return state.has_ended || state.boot_id != node.boot_id() || !state.keeper.is_alive();
}

}  // namespace

bool release_groups(Node& node, const JobState& state, Waiting waiting) {
  bool all_gone = true;
  for (const Source& source : state.sources) {
    if (!source.is_ours() || state.boot_id != node.boot_id()) continue;
    const Hierarchy* hierarchy = node.cgroups().get(source.version);
    if (hierarchy == nullptr) {
      all_gone = false;
      continue;
    }
    if (inode_of(*hierarchy, source.path).value_or(source.inode) != source.inode) continue;
    if (const Status released = release_own_group(*hierarchy, source, waiting); !released) {
      node.log()(LogLevel::info, describe(state.info), ": ", released.error().message);
      all_gone = false;
    }
  }
  return all_gone;
}

bool journal(const Node& node, JobState state, const Outcome& outcome) {
  if (node.store() == nullptr) return true;
  state.info = with_owner_named(state.info);
  const std::string line = journal_line(state, outcome);
  node.log()(LogLevel::debug, line);
  const Status written = append_to_journal(node.config(), line);
  if (!written) node.log()(LogLevel::error, describe(state.info), ": ", written.error().message);
  return written.has_value();
}

Status sweep(Node& node) {
  if (node.store() == nullptr) return {};
  const auto names = node.store()->names();
  if (!names) return pass(names);
  const Deadline deadline = after(std::chrono::milliseconds(500));
  for (const std::string& name : *names) {
    if (has_passed(deadline)) break;
    if (is_stale_rubbish(*node.store(), name)) {
      node.store()->remove(name);
    } else if (!name.starts_with('.') && !sweep_file(node, name, [&](const JobState& state) {
                 return is_left_over(node, state);
               })) {
      break;
    }
  }
  return {};
}

void sweep_other_run(Node& node, const JobState& run) {
  if (node.store() == nullptr) return;
  sweep_file(node, StateStore::file_name(run.info, node.instance()),
             [&](const JobState& stored) { return !run.is_same_run(stored); });
}

}  // namespace cputally
