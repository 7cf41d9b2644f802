// Sums over runs, in which an unknown never passes for zero.
#pragma once

#include "report/record.h"

namespace cputally::report {

constexpr std::optional<double> ratio(Nanos part, Nanos whole) {
  if (whole <= Nanos{}) return std::nullopt;
  return static_cast<double>(part.count()) / static_cast<double>(whole.count());
}

class Totals {
 public:
  // The time of a run, or of its share on one host.
  [[gnu::always_inline]] void add_time(const Cpu& cpu, const std::optional<Nanos>& allocated) {
    known_ |= kAny | (cpu.user ? kUser : 0) | (cpu.system ? kSystem : 0);
    const CpuTime split{cpu.user.value_or(Nanos{}), cpu.system.value_or(Nanos{})};
    split_ += split;
    if (allocated) {
      known_ |= kAllocated;
      allocated_ += *allocated;
    }
    if (!cpu.total) return;
    known_ |= kTotal;
    total_ += *cpu.total;
    unsplit_ += std::max(*cpu.total - split.total(), Nanos{});
    if (cpu.user && cpu.system && 2 * split.total() >= *cpu.total) well_split_ += split;
    if (allocated) {
      used_of_allocation_ += *cpu.total;
      allocation_of_used_ += *allocated;
    }
  }

  void add_runs(const Record& record, bool above) {
    jobs += record.runs;
    unknown += record.cpu.total ? 0 : record.runs;
    partial += record.partial && record.cpu.total ? record.runs : 0;
    above_allocation += above ? 1 : 0;
  }

  uint64_t jobs = 0;     // runs that ended
  uint64_t unknown = 0;  // of those, with no total
  uint64_t partial = 0;  // with a total that is a lower bound
  uint64_t above_allocation = 0;

  // Each is unknown if no record had it, though no runs at all take no time.
  std::optional<Nanos> user() const { return known(kUser, split_.user); }
  std::optional<Nanos> system() const { return known(kSystem, split_.system); }
  std::optional<Nanos> total() const { return known_ == 0 ? Nanos{} : known(kTotal, total_); }
  std::optional<Nanos> unsplit() const { return known_ == 0 ? Nanos{} : known(kTotal, unsplit_); }
  std::optional<Nanos> allocated() const { return known(kAllocated, allocated_); }

  // The time of the runs whose split covers at least half of their total. A killed job's last few
  // milliseconds say nothing of how it spent its hours.
  const CpuTime& well_split() const { return well_split_; }
  std::optional<double> system_share() const {
    return ratio(well_split_.system, well_split_.total());
  }

  // CPU time over allocated time, of the runs that have both.
  std::optional<double> efficiency() const {
    return ratio(used_of_allocation_, allocation_of_used_);
  }

 private:
  static constexpr unsigned kAny = 1, kUser = 2, kSystem = 4, kTotal = 8, kAllocated = 16;

  std::optional<Nanos> known(unsigned which, Nanos sum) const {
    return (known_ & which) != 0 ? std::optional(sum) : std::nullopt;
  }

  CpuTime split_;
  CpuTime well_split_;
  Nanos total_{}, unsplit_{}, allocated_{}, used_of_allocation_{}, allocation_of_used_{};
  unsigned known_ = 0;
};

}  // namespace cputally::report
