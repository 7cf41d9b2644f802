#include "report/collator.h"

#include <cstring>
#include <tuple>
#include <utility>

#include "report/hash.h"
#include "report/join.h"
#include "report/packing.h"

namespace cputally::report {
namespace {

uint64_t job_hash(const Record& record) {
  std::string_view id = record.node_job.empty() ? record.job : record.node_job;
  if (record.scheduler == Scheduler::pbs) id = id.substr(0, id.find('.'));
  return mix(hash_of(id), static_cast<uint64_t>(record.scheduler));
}

uint64_t fingerprint_of(const Record& record, uint64_t job) {
  uint64_t hash = mix(mix(job, hash_of(record.user)), hash_of(record.host));
  if (record.kind != Record::Kind::run)
    hash = mix(mix(hash, hash_of(record.step)), hash_of(record.run));
  hash = mix(hash, record.end.value_or(Moment{}).time_since_epoch().count());
  hash = mix(hash, record.start.value_or(Moment{}).time_since_epoch().count());
  return mix(mix(hash, static_cast<uint64_t>(record.cpu.total.value_or(Nanos{}).count())),
             static_cast<uint64_t>(record.kind));
}

// What comes before each held record's bytes.
struct HeldHeader {
  uint64_t job;
  uint64_t fingerprint;
  Moment moment;
  uint32_t size;
  uint32_t input : 30;
  uint32_t kind : 2;
};

struct Held : HeldHeader {
  const char* bytes;
};

void index_held(std::string_view entries, std::vector<Held>& held) {
  held.clear();
  while (!entries.empty()) {
    HeldHeader header{};
    std::memcpy(&header, entries.data(), sizeof header);
    held.push_back({header, entries.data() + sizeof header});
    entries.remove_prefix(sizeof header + header.size);
  }
  // Copies end up side by side, the first input's first.
  std::ranges::sort(held, [](const Held& a, const Held& b) {
    if (a.job != b.job) return a.job < b.job;
    return std::tuple(+a.kind, a.moment, a.fingerprint, +a.input) <
           std::tuple(+b.kind, b.moment, b.fingerprint, +b.input);
  });
}

// Those of the `passed` fingerprints that a held record has too.
std::unordered_set<uint64_t> passed_before(const std::vector<Held>& held, std::string_view passed) {
  std::unordered_set<uint64_t> wanted;
  std::unordered_set<uint64_t> found;
  if (passed.empty()) return found;
  for (const Held& entry : held) wanted.insert(entry.fingerprint);
  for (; !passed.empty(); passed.remove_prefix(sizeof(uint64_t))) {
    uint64_t fingerprint = 0;
    std::memcpy(&fingerprint, passed.data(), sizeof fingerprint);
    if (wanted.contains(fingerprint)) found.insert(fingerprint);
  }
  return found;
}

}  // namespace

void Collator::begin_input(bool last) {
  ++input_;
  last_input_ = last;
  Moment from = std::exchange(first_end_, Moment::max());
  Moment to = std::exchange(last_end_, Moment::min());
  if (from > to) return;
  std::erase_if(earlier_periods_, [&](const auto& period) {
    if (period.second < from || period.first > to) return false;
    from = std::min(from, period.first);
    to = std::max(to, period.second);
    return true;
  });
  earlier_periods_[from] = to;
}

bool Collator::within_earlier_input(Moment end) const {
  if (earlier_periods_.empty() || end > earlier_periods_.rbegin()->second) return false;
  const auto after = earlier_periods_.upper_bound(end);
  return after != earlier_periods_.begin() && end <= std::prev(after)->second;
}

void Collator::hold(const Record& record, uint64_t job, uint64_t fingerprint) {
  const std::string_view bytes = pack(record, scratch_);
  const HeldHeader header{job,
                          fingerprint,
                          moment_of(record),
                          static_cast<uint32_t>(bytes.size()),
                          input_ & 0x3fffffffU,
                          static_cast<uint32_t>(record.kind) & 3U};
  held_.add(job, {reinterpret_cast<const char*>(&header), sizeof header});
  held_.add(job, bytes);
}

void Collator::add(const Record& record) {
  constexpr size_t kMostJobsInFlight = 200'000;
  journals_ |= record.kind == Record::Kind::journal;
  const bool only_input = input_ == 1 && last_input_;
  const bool whole = record.kind == Record::Kind::run && !journals_;
  const bool may_have_tasks = !jobs_with_tasks_.empty() && record.nodes != 1U;
  if (only_input && whole && !may_have_tasks) return next_.add(record);

  const uint64_t job = job_hash(record);
  const Moment end = record.end.value_or(Moment{});
  first_end_ = std::min(first_end_, end);
  last_end_ = std::max(last_end_, end);
  // Tasks end before their job does.
  if (record.kind == Record::Kind::task) {
    if (jobs_with_tasks_.size() > kMostJobsInFlight) jobs_with_tasks_.clear();
    jobs_with_tasks_.insert(job);
  }
  if (!whole || (may_have_tasks && jobs_with_tasks_.erase(job) > 0) || within_earlier_input(end)) {
    return hold(record, job, fingerprint_of(record, job));
  }
  if (!last_input_) {
    const uint64_t fingerprint = fingerprint_of(record, job);
    passed_.add(job, {reinterpret_cast<const char*>(&fingerprint), sizeof fingerprint});
  }
  next_.add(record);
}

Status Collator::finish() {
  std::string entries;
  std::string passed;
  std::vector<Held> held;
  std::vector<Share> shares;
  Join join;
  for (size_t part = 0; part < Spool::kParts; ++part) {
    if (held_.empty(part)) continue;
    if (auto taken = held_.take(part, entries); !taken) return taken;
    if (auto taken = passed_.take(part, passed); !taken) return taken;
    index_held(entries, held);
    const auto counted = passed_before(held, passed);
    const Held* kept = nullptr;
    for (const Held& entry : held) {
      if (kept != nullptr && kept->job != entry.job) join.deliver(next_);
      // A scheduler can write the same record twice for two attempts; a journal cannot.
      const bool is_line = entry.kind == static_cast<uint32_t>(Record::Kind::journal);
      if (counted.contains(entry.fingerprint) ||
          (kept != nullptr && kept->fingerprint == entry.fingerprint &&
           (is_line || kept->input != entry.input))) {
        ++repeats_;
        continue;
      }
      join.add(unpack({entry.bytes, entry.size}, shares));
      kept = &entry;
    }
    join.deliver(next_);
  }
  return {};
}

}  // namespace cputally::report
