// The few things in a set of runs that are worth acting on.
#pragma once

#include <map>

#include "report/tally.h"

namespace cputally::report {

struct Finding {
  enum class Kind : uint8_t {
    system_share,      // waste: system time beyond the share that the other runs have
    one_core_of_many,  // waste: allocated time that was not used
    above_allocation,  // waste: CPU time taken beyond the allocation
    impossible,        // waste: the CPU time in doubt
    missed,            // waste: CPU time that the scheduler alone did not see
  };

  // One of the runs behind a finding.
  struct Example {
    std::string job, user, host;
    std::optional<uint32_t> cores;
    double cores_used = 0;
    Nanos waste{-1};
  };

  Kind kind{};
  std::optional<Key> about;  // none for all runs
  std::string subject;
  Nanos waste{};
  uint64_t jobs = 0;
  std::optional<Example> worst;
  double share = 0;        // system_share: the subject's. missed: of the time that was compared
  double usual_share = 0;  // system_share: the other runs', if there are any
  std::string cause;       // impossible
};

std::string_view name_of(Finding::Kind kind);

// Keeps a few candidates, and a sum for each user and host, however many runs there are.
class Findings final : public RecordSink {
 public:
  void add(const Record& record) override;
  // Largest waste first.
  std::vector<Finding> list() const;

 private:
  using Sums = std::map<std::string, Finding, std::less<>>;

  struct Suspect {
    Finding::Example example;
    CpuTime time;
  };

  void consider_system_share(const Record& record);
  std::optional<Finding> high_share(Key about, std::string_view subject, CpuTime time) const;
  void list_high_shares(std::vector<Finding>& found) const;

  Tally users_{{Key::user}};
  Tally hosts_{{Key::host}};
  std::vector<Suspect> suspects_;  // a heap, with the least system time on top
  Sums one_core_, above_, impossible_, missed_;
  Nanos compared_{};
};

}  // namespace cputally::report
