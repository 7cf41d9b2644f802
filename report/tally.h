// Totals by key.
#pragma once

#include <deque>
#include <memory>

#include "report/keys.h"
#include "report/shape.h"
#include "report/totals.h"

namespace cputally::report {

// What a row says of its job, when rows are by job. Of several runs it describes the longest.
struct JobFacts {
  std::string name, user;
  Shape shape = Shape::unproven;
  std::optional<uint32_t> cores, nodes;
  std::optional<Moment> submitted, start, end;
  std::optional<Nanos> wall;  // of all runs
  Nanos longest{-1};
};

struct Row {
  // Empty if unknown.
  std::string_view value(size_t index) const;

  // Each value after its length, then what tells jobs of one id apart; or the only value, bare.
  std::string key;
  bool bare = false;
  Totals totals;
  std::unique_ptr<JobFacts> job;
};

class Tally final : public RecordSink {
 public:
  explicit Tally(std::vector<Key> keys);

  void add(const Record& record) override;

  const std::vector<Key>& keys() const { return keys_; }
  bool by(Key key) const { return std::ranges::find(keys_, key) != keys_.end(); }
  const std::deque<Row>& rows() const { return rows_; }
  const Totals& total() const { return total_; }
  // When the first and the last run ended.
  std::optional<Moment> first_end() const { return first_end_; }
  std::optional<Moment> last_end() const { return last_end_; }

 private:
  struct Slot {
    size_t hash = 0;
    Row* row = nullptr;
  };

  Row& row_for(const Record& record, const Share* share);
  Row& find_or_add(std::string_view key, bool bare);
  void append(std::string_view value);

  std::vector<Key> keys_;
  bool by_job_;
  bool by_host_;
  std::deque<Row> rows_;
  std::vector<Slot> slots_;  // open addressing, at most half full
  Totals total_;
  std::optional<Moment> first_end_, last_end_;
  Calendar calendar_;
  std::string key_;
  size_t key_size_ = 0;
};

}  // namespace cputally::report
