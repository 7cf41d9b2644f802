// Makes sure that each run reaches the totals once, and whole.
#pragma once

#include <map>
#include <unordered_set>

#include "report/record.h"
#include "report/spool.h"

namespace cputally::report {

// Most records pass straight through. Those wait for `finish` that have to be joined with others,
// or that ended within the period of an earlier input and so may be in that one too.
class Collator final : public RecordSink {
 public:
  explicit Collator(RecordSink& next) : next_(next) {}

  // Journals must come before the scheduler's records.
  void begin_input(bool last);
  void add(const Record& record) override;
  Status finish();

  // How many records were dropped as copies of others.
  uint64_t repeats() const { return repeats_; }

 private:
  bool within_earlier_input(Moment end) const;
  void hold(const Record& record, uint64_t job, uint64_t fingerprint);

  RecordSink& next_;
  Spool held_;
  Spool passed_;  // fingerprints only
  std::string scratch_;
  std::unordered_set<uint64_t> jobs_with_tasks_;
  std::map<Moment, Moment> earlier_periods_;  // disjoint
  Moment first_end_ = Moment::max();
  Moment last_end_ = Moment::min();
  uint32_t input_ = 0;
  bool last_input_ = false;
  bool journals_ = false;
  uint64_t repeats_ = 0;
};

}  // namespace cputally::report
