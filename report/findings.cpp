#include "report/findings.h"

#include <utility>

namespace cputally::report {
namespace {

constexpr size_t kMostOfAKind = 3;
constexpr size_t kSuspects = 32;
// A system share is high from here, if it is also twice that of the other runs.
constexpr double kHighShare = 0.2;

Finding::Example example_of(const Record& record, Nanos waste) {
  return {std::string(record.job),
          std::string(record.user),
          std::string(record.nodes > 1U ? "" : record.host),
          record.cores,
          ratio(record.cpu.total.value_or(Nanos{}), record.wall.value_or(Nanos{})).value_or(0),
          waste};
}

template <class Sums>
void count_towards(Sums& sums, std::string_view subject, const Record& record, Nanos waste) {
  auto found = sums.find(subject);
  if (found == sums.end()) found = sums.emplace(subject, Finding{}).first;
  Finding& finding = found->second;
  finding.waste += waste;
  finding.jobs += record.runs;
  if (!finding.worst || waste > finding.worst->waste) finding.worst = example_of(record, waste);
}

// Appends the largest few of `candidates` that waste at least `least`.
void keep_largest(std::vector<Finding> candidates, Nanos least, std::vector<Finding>& found) {
  std::erase_if(candidates, [&](const Finding& finding) { return finding.waste < least; });
  std::ranges::stable_sort(candidates, std::greater{}, &Finding::waste);
  candidates.resize(std::min(candidates.size(), kMostOfAKind));
  found.insert(found.end(), candidates.begin(), candidates.end());
}

// Less than this is not worth anyone's time.
Nanos least_waste(const Totals& all) {
  return std::max<Nanos>(all.total().value_or(Nanos{}) / 1000, std::chrono::milliseconds(500));
}

}  // namespace

std::string_view name_of(Finding::Kind kind) {
  constexpr std::array<std::string_view, 5> kNames{"high_system_share", "one_core_of_many",
                                                   "above_allocation", "impossible_record",
                                                   "missed_by_scheduler"};
  return kNames.at(static_cast<size_t>(kind));
}

void Findings::add(const Record& record) {
  const Nanos cpu = record.cpu.total.value_or(Nanos{});
  if (const std::string_view cause = impossibility(record); !cause.empty()) {
    return count_towards(impossible_, cause, record, cpu);
  }
  users_.add(record);
  hosts_.add(record);
  consider_system_share(record);
  const Nanos allocated = record.allocated().value_or(Nanos{});
  if (used_one_of_many(record)) count_towards(one_core_, record.user, record, allocated - cpu);
  if (above_allocation(record)) count_towards(above_, record.user, record, cpu - allocated);
  if (record.missed) {
    compared_ += cpu;
    // Less is rounding, or what the job's first process used before it was attached.
    if (*record.missed > cpu / 100 + std::chrono::milliseconds(50)) {
      count_towards(missed_, "", record, *record.missed);
    }
  }
}

void Findings::consider_system_share(const Record& record) {
  if (!record.cpu.user || !record.cpu.system || 2 * record.cpu.parts() < record.cpu.total) return;
  const CpuTime time{*record.cpu.user, *record.cpu.system};
  if (suspects_.size() == kSuspects && time.system <= suspects_.front().time.system) return;
  if (ratio(time.system, time.total()) < kHighShare) return;
  const auto more_system = [](const Suspect& a, const Suspect& b) {
    return a.time.system > b.time.system;
  };
  suspects_.push_back({example_of(record, time.system), time});
  std::ranges::push_heap(suspects_, more_system);
  if (suspects_.size() > kSuspects) {
    std::ranges::pop_heap(suspects_, more_system);
    suspects_.pop_back();
  }
}

std::optional<Finding> Findings::high_share(Key about, std::string_view subject,
                                            CpuTime time) const {
  const CpuTime& all = users_.total().well_split();
  const double share = ratio(time.system, time.total()).value_or(0);
  const double usual = ratio(all.system - time.system, all.total() - time.total()).value_or(0);
  if (subject.empty() || share < kHighShare || share < 2 * usual) return std::nullopt;
  return Finding{.kind = Finding::Kind::system_share,
                 .about = about,
                 .subject = std::string(subject),
                 .waste = from_seconds((share - usual) * to_seconds(time.total())),
                 .jobs = 1,
                 .share = share,
                 .usual_share = usual};
}

void Findings::list_high_shares(std::vector<Finding>& found) const {
  const Nanos least = least_waste(users_.total());
  std::vector<Finding> candidates;
  for (const Suspect& suspect : suspects_) {
    if (auto finding = high_share(Key::job, suspect.example.job, suspect.time)) {
      finding->worst = suspect.example;
      candidates.push_back(std::move(*finding));
    }
  }
  std::vector<Finding> jobs;
  keep_largest(std::exchange(candidates, {}), least, jobs);
  for (const Tally* tally : {&users_, &hosts_}) {
    const Key about = tally->keys().front();
    for (const Row& row : tally->rows()) {
      auto finding = high_share(about, row.value(0), row.totals.well_split());
      if (!finding || finding->subject == kSeveralHosts) continue;
      // One job that is named already is no finding about its owner or its host.
      const bool explained = std::ranges::any_of(jobs, [&](const Finding& job) {
        const auto example = job.worst.value_or(Finding::Example{});
        return (about == Key::user ? example.user : example.host) == finding->subject &&
               example.waste * 10 > row.totals.well_split().system * 8;
      });
      finding->jobs = row.totals.jobs;
      // With no others, there is nothing to stand out from.
      const bool alone = about == Key::host && tally->rows().size() == 1;
      if (!explained && !alone) candidates.push_back(std::move(*finding));
    }
    keep_largest(std::exchange(candidates, {}), least, found);
  }
  found.insert(found.end(), jobs.begin(), jobs.end());
}

std::vector<Finding> Findings::list() const {
  using Kind = Finding::Kind;
  std::vector<Finding> found;
  list_high_shares(found);
  const auto list_sums = [&](const Sums& sums, Finding::Kind kind, Nanos least) {
    std::vector<Finding> candidates;
    for (const auto& [subject, sum] : sums) {
      Finding& finding = candidates.emplace_back(sum);
      finding.kind = kind;
      if (kind == Kind::impossible) {
        finding.cause = subject;
      } else if (kind == Kind::missed) {
        finding.share = ratio(finding.waste, compared_).value_or(0);
      } else {
        finding.about = Key::user;
        finding.subject = subject;
      }
    }
    keep_largest(std::move(candidates), least, found);
  };
  list_sums(one_core_, Kind::one_core_of_many, least_waste(users_.total()));
  list_sums(above_, Kind::above_allocation, least_waste(users_.total()));
  list_sums(impossible_, Kind::impossible, Nanos{});
  list_sums(missed_, Kind::missed, Nanos{});
  std::ranges::stable_sort(found, std::greater{}, &Finding::waste);
  return found;
}

}  // namespace cputally::report
