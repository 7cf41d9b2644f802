// Puts together the runs of one job id from its scheduler's records, its tasks and its journal
// lines.
#pragma once

#include <vector>

#include "report/record.h"

namespace cputally::report {

// A job id that comes back after this long is another job's.
constexpr std::chrono::days kIdReuse{7};

class Join {
 public:
  // Takes the scheduler's records of whole runs first, then the rest, each in order of time. Their
  // text must last until `deliver`.
  void add(const Record& record);
  void deliver(RecordSink& sink);

 private:
  // Lines or tasks added up, in all and on each host.
  struct Sum {
    struct Host {
      std::string_view name;
      Cpu cpu;
      std::optional<uint32_t> cores;
    };

    void add(const Record& part);
    void add_host(const Host& host);
    void merge_hosts();

    std::optional<Record> record;
    std::vector<Host> hosts;
    size_t merged = 0;
  };

  struct Run {
    Record record;
    std::vector<Share> shares;
    Sum tasks;
    Sum journal;
    uint32_t journal_runs = 0;
  };

  Run* run_of(const Record& part);
  void add_line(const Record& line);
  void deliver_journal(Sum& sum, RecordSink& sink);
  void deliver_run(Run& run, RecordSink& sink);
  void share_out(Sum& sum, Record& record);

  std::vector<Run> runs_;
  std::vector<Sum> journals_;
  std::vector<Sum> strays_;  // tasks whose job's own record is elsewhere
  std::vector<Share> shares_;
};

// When a record is taken to have happened, for putting records in order.
constexpr Moment moment_of(const Record& record) {
  return record.start.value_or(record.end.value_or(Moment{}));
}

}  // namespace cputally::report
