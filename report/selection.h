// Passes on the runs that the user asked about.
#pragma once

#include "report/keys.h"

namespace cputally::report {

struct Criteria {
  std::optional<Moment> since;  // runs that ended at or after this
  std::optional<Moment> until;  // and before this
  // A run must have one of the values for each key.
  std::vector<std::pair<Key, std::vector<std::string>>> filters;
};

class Selection final : public RecordSink {
 public:
  Selection(Criteria criteria, std::vector<RecordSink*> sinks)
      : criteria_(std::move(criteria)), sinks_(std::move(sinks)) {}

  void add(const Record& record) override;

  // Runs that were left out because their records cannot answer the question.
  uint64_t undated() const { return undated_; }
  uint64_t undivided() const { return undivided_; }

 private:
  void add_on_hosts(const Record& record, const std::vector<std::string>& hosts);
  void pass_on(const Record& record) const;

  Criteria criteria_;
  std::vector<RecordSink*> sinks_;
  Calendar calendar_;
  std::vector<Share> shares_;
  uint64_t undated_ = 0;
  uint64_t undivided_ = 0;
};

}  // namespace cputally::report
