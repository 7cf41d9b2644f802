#include "report/tally.h"

#include <cstring>
#include <utility>

#include "report/hash.h"
#include "report/join.h"

namespace cputally::report {
namespace {

// Job numbers wrap, so the same id and owner can be another job.
bool is_same_job(const JobFacts& job, const Record& record) {
  if (job.submitted && record.submitted) return job.submitted == record.submitted;
  if (!job.end || !record.end) return true;
  return moment_of(record) <= *job.end + kIdReuse &&
         job.start.value_or(*job.end) <= *record.end + kIdReuse;
}

void describe(JobFacts& job, const Record& record) {
  if (job.user.empty()) job.user = record.user;
  if (job.name.empty()) job.name = record.name;
  if (!job.submitted) job.submitted = record.submitted;
  if (record.start && (!job.start || record.start < job.start)) job.start = record.start;
  job.end = std::max(job.end, record.end);
  if (record.runs == 0) return;
  add_known(job.wall, record.wall);
  if (record.wall.value_or(Nanos{}) <= job.longest) return;
  job.longest = record.wall.value_or(Nanos{});
  job.shape = shape_of(record);
  job.cores = record.cores;
  job.nodes = record.nodes;
}

}  // namespace

std::string_view Row::value(size_t index) const {
  if (bare) return key;
  for (const char* at = key.data();; --index) {
    uint32_t size = 0;
    std::memcpy(&size, at, sizeof size);
    at += sizeof size + size;
    if (index == 0) return {at - size, size};
  }
}

Tally::Tally(std::vector<Key> keys)
    : keys_(std::move(keys)), by_job_(by(Key::job)), by_host_(by(Key::host)), slots_(256) {}

void Tally::append(std::string_view value) {
  const auto size = static_cast<uint32_t>(value.size());
  const size_t needed = key_size_ + sizeof size + size;
  if (key_.size() < needed) key_.resize(2 * needed);
  std::memcpy(key_.data() + key_size_, &size, sizeof size);
  value.copy(key_.data() + key_size_ + sizeof size, size);
  key_size_ = needed;
}

Row& Tally::find_or_add(std::string_view key, bool bare) {
  const auto slot_for = [&](size_t hash, auto is_it) -> Slot& {
    size_t at = hash & (slots_.size() - 1);
    while (slots_[at].row != nullptr && !is_it(slots_[at])) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  };
  const size_t hash = hash_of(key);
  Slot& slot = slot_for(hash, [&](const Slot& s) {
    return s.hash == hash &&
           (key.size() <= kLongestExact ? s.row->key.size() == key.size() : s.row->key == key);
  });
  if (slot.row != nullptr) return *slot.row;
  slot = {hash, &rows_.emplace_back(Row{.key = std::string(key), .bare = bare})};
  if (2 * rows_.size() > slots_.size()) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (old.row != nullptr) slot_for(old.hash, [](const Slot& /*s*/) { return false; }) = old;
    }
  }
  return rows_.back();
}

Row& Tally::row_for(const Record& record, const Share* share) {
  key_size_ = 0;
  for (const Key key : keys_) {
    const std::string_view value =
        key == Key::host && share != nullptr ? share->host : value_of(key, record, calendar_);
    if (keys_.size() == 1 && !by_job_) return find_or_add(value, true);
    append(value);
  }
  if (!by_job_) return find_or_add({key_.data(), key_size_}, false);
  append(record.user);
  // After this many jobs of one id and owner, the search would cost more than it tells.
  constexpr char kMostUses = 16;
  const size_t common = key_size_;
  for (char use = 0;; ++use) {
    key_size_ = common;
    const std::array which{static_cast<char>(record.scheduler), use};
    append({which.data(), which.size()});
    Row& row = find_or_add({key_.data(), key_size_}, false);
    if (!row.job) row.job = std::make_unique<JobFacts>();
    if (use == kMostUses || is_same_job(*row.job, record)) {
      describe(*row.job, record);
      return row;
    }
  }
}

void Tally::add(const Record& record) {
  std::optional<Nanos> allocated = record.allocated();
  const bool above = record.cpu.total > allocated && above_allocation(record);
  if (!allocated) {
    for (const Share& share : record.shares) add_known(allocated, share.allocated);
    const auto known = [](const Share& share) { return share.allocated.has_value(); };
    if (!std::ranges::all_of(record.shares, known)) allocated.reset();
  }
  total_.add_runs(record, above);
  total_.add_time(record.cpu, allocated);
  if (record.end) {
    if (!first_end_ || *record.end < *first_end_) first_end_ = *record.end;
    if (!last_end_ || *record.end > *last_end_) last_end_ = *record.end;
  }
  if (!by_host_ || record.shares.empty()) {
    Totals& totals = row_for(record, nullptr).totals;
    totals.add_runs(record, above);
    totals.add_time(record.cpu, allocated);
    return;
  }
  for (const Share& share : record.shares) {
    Totals& totals = row_for(record, &share).totals;
    // An ad that sums several runs names the host of the last.
    const uint32_t runs = record.runs < 2 ? record.runs : share.host.empty() ? record.runs - 1 : 1;
    totals.add_runs({.partial = record.partial, .runs = runs, .cpu = share.cpu}, above);
    totals.add_time(share.cpu, share.allocated);
  }
}

}  // namespace cputally::report
