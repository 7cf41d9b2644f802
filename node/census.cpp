#include "node/census.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <unordered_map>

#include "node/discovery.h"
#include "node/occupants.h"
#include "node/owners.h"
#include "node/proc.h"

namespace cputally {
namespace {

// Nothing shows in a listing when a job's keeper dies.
constexpr std::chrono::seconds kLongestEnrolment{30};
// A job's first process, and its cpuset, come a moment after its cgroup.
constexpr int kEnquiries = 3;

bool counts_in_a_slot(const JobState& state) {
  return std::ranges::any_of(state.sources, [](const Source& source) {
    const auto enclosing = enclosing_job(source.path);
    return enclosing && enclosing->job.layout->is_reused();
  });
}

bool is_slot(const JobReader::Part& part) { return part.place.group.layout->is_reused(); }

void enquire_of_slot(const RosterGroup& slot, JobInfo& info) {
  static const auto machine_cores = static_cast<unsigned>(::sysconf(_SC_NPROCESSORS_ONLN));
  if (auto own = facts_in_own_ads(slot.root, slot.group)) {
    info.id = std::move(own->id);
    info.name = std::move(own->name);
    info.cores = own->cores;
  }
  if (!info.cores) info.cores = cores_in_weight(slot.root, slot.group.path, machine_cores);
}

bool is_listed_before(const JobInfo& a, const JobInfo& b) {
  if (a.scheduler != b.scheduler) return a.scheduler < b.scheduler;
  return ::strverscmp(a.id.c_str(), b.id.c_str()) < 0;
}

}  // namespace

Result<Census> Census::open(const CensusOptions& options) {
  auto cgroups =
      options.cgroup_root ? Cgroups::under(*options.cgroup_root) : Cgroups::of_this_machine();
  if (!cgroups) return pass(cgroups);
  if (options.cgroup_root) return Census(std::move(*cgroups), std::nullopt, options);
  if ((*cgroups)->all().empty()) {
    return fail("no cgroup2 or cpuacct hierarchy is mounted; run cputally doctor");
  }
  const auto boot_id = read_boot_id();
  if (!boot_id) return pass(boot_id);
  return Census(std::move(*cgroups), *boot_id, options);
}

Census::Census(std::unique_ptr<Cgroups> cgroups, std::optional<std::string> boot_id,
               const CensusOptions& options)
    : cgroups_(std::move(cgroups)),
      controllers_(controllers_beside(*cgroups_)),
      with_steps_(options.with_steps),
      descriptors_(options.descriptors) {
  if (boot_id) stored_.emplace(StateStore(options.state_directory), std::move(*boot_id));
}

bool Census::counts_every_job() const {
  return std::ranges::none_of(jobs_, &LiveJob::is_uncounted);
}

std::vector<std::string> Census::problems() const {
  return stored_ ? stored_->problems() : std::vector<std::string>();
}

Result<std::vector<Sighting>> Census::look() const {
  std::vector<Sighting> sightings;
  for (const Hierarchy* hierarchy : cgroups_->all()) {
    auto groups = find_jobs(*hierarchy);
    if (!groups) return pass(groups);
    sightings.push_back({hierarchy->root(), hierarchy->version(), std::move(*groups)});
  }
  for (const Controller& controller : controllers_) {
    if (auto groups = find_jobs(controller.root.get(), controller.name)) {
      sightings.push_back({controller.root.get(), std::nullopt, std::move(*groups)});
    }
  }
  return sightings;
}

const std::string& Census::name_of_user(uid_t uid) {
  const auto [known, is_new] = user_names_.try_emplace(uid);
  if (is_new) known->second = is_of_this_machine() ? user_name(uid) : concat(uid);
  return known->second;
}

void Census::enrol() {
  std::vector<const JobState*> states;
  std::vector<const JobState*> abandoned;
  for (const JobState* state : stored_ ? stored_->states() : std::vector<const JobState*>()) {
    if (!state->has_ended && !is_kept(*state)) {
      if (counts_in_a_slot(*state)) continue;  // what runs there now is another job
      abandoned.push_back(state);
    }
    states.push_back(state);
  }
  std::ranges::sort(abandoned);
  std::vector<RosterEntry> roster = draw_up_roster(sightings_, states);

  std::vector<Member> earlier = std::exchange(members_, {});
  std::unordered_map<std::string_view, JobReader*> earlier_by_key;
  for (Member& member : earlier) earlier_by_key[member.reader.key()] = &member.reader;
  members_.reserve(roster.size());
  spare_descriptors_ = descriptors_;
  for (RosterEntry& entry : roster) {
    const bool is_abandoned = std::ranges::all_of(entry.states, [&](const JobState* state) {
      return std::ranges::binary_search(abandoned, state);
    });
    JobReader reader(*cgroups_, std::move(entry));
    JobInfo& info = reader.job().info;
    if (const auto uid = parse_number<uid_t>(info.user); uid && info.has_numeric_owner) {
      info.user = name_of_user(*uid);
    }
    if (const auto before = earlier_by_key.find(reader.key()); before != earlier_by_key.end()) {
      reader.resume(*before->second);
    }
    if (stored_ && stored_->is_damaged(info)) {
      reader.mark(Gap::state_lost, explain(Gap::state_lost));
    }
    spare_descriptors_ -= reader.held_descriptors();
    const bool may_be_stale =
        reader.has_state() ? is_abandoned : std::ranges::all_of(reader.parts(), [](auto& part) {
          return is_slot(part) || part.place.group.layout->is_ours() || !part.place.version;
        });
    enquire(members_.emplace_back(
        Member{std::move(reader), may_be_stale && is_of_this_machine(), kEnquiries}));
  }
  order_.resize(members_.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, is_listed_before,
                    [&](size_t i) -> const JobInfo& { return members_[i].reader.job().info; });
}

// Fills in what no state file has told.
void Census::enquire(Member& member) {
  JobInfo& info = member.reader.job().info;
  const bool needs_cores = !info.cores;
  std::optional<int> counted_root;
  for (const JobReader::Part& part : member.reader.parts()) {
    const JobGroup& group = part.place.group;
    const int root = part.place.root;
    OpenParent& parent = parents_[root];
    // A job's first process is root's for a moment.
    if (info.user.empty() || (info.user == "root" && !member.reader.has_state())) {
      auto uid = owner_in_path(group);
      if (!uid && is_of_this_machine()) {
        const JobGroup near = parent.enter(root, group);
        uid = owner_of_processes(parent.get(), near);
      }
      if (uid) info.user = name_of_user(*uid);
    }
    if (group.layout->id == IdForm::sluid && info.id == group.id && is_of_this_machine()) {
      info.id = number_in_title(root, group).value_or(info.id);
    }
    if (is_slot(part)) {
      if (is_of_this_machine() && info.id == group.id) enquire_of_slot(part.place, info);
      continue;
    }
    if (!needs_cores || group.layout->is_ours() || counted_root.value_or(root) != root) continue;
    const JobGroup near = parent.enter(root, group);
    // A copy may have kept the file of the jobs alone.
    if (!parent.has_cpuset() && cgroups_->is_live()) continue;
    if (const auto cores = cores_in_cpuset(parent.get(), near.path)) {
      info.cores = info.cores.value_or(0) + *cores;
      counted_root = root;
    }
  }
  // A slot's starter may fetch files for a long time before the job's first process starts.
  const bool awaits_job = info.user.empty() && std::ranges::any_of(member.reader.parts(), is_slot);
  if (!awaits_job) --member.enquiries_left;
}

bool Census::read(Member& member) {
  JobReader& reader = member.reader;
  if (!reader.read(parents_, spare_descriptors_)) return false;
  if (member.needs_process && std::ranges::none_of(reader.parts(), [](const auto& part) {
        return is_populated(part.place.root, part.place.group.path);
      })) {
    if (std::ranges::any_of(reader.parts(), is_slot)) reader.start_afresh();
    member.enquiries_left = kEnquiries;
    return false;
  }
  if (with_steps_) reader.read_steps();
  return true;
}

Status Census::sweep() {
  jobs_.clear();
  auto sightings = look();
  if (!sightings) return pass(sightings);
  const auto now = std::chrono::steady_clock::now();
  const bool has_news = stored_ && stored_->refresh();
  if (has_news || *sightings != sightings_ || !enrolled_ || now - *enrolled_ > kLongestEnrolment) {
    sightings_ = std::move(*sightings);
    enrolled_ = now;
    enrol();
  } else {
    for (Member& member : members_) {
      if (member.enquiries_left > 0) enquire(member);
    }
  }
  // As the walk found them, one parent after another.
  for (Member& member : members_) member.is_running = read(member);
  parents_.clear();
  for (const size_t i : order_) {
    if (members_[i].is_running) jobs_.push_back(&members_[i].reader.job());
  }
  return {};
}

}  // namespace cputally
