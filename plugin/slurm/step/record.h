// The step's accounting record inside slurmstepd: the one place where we touch Slurm's insides.
#pragma once

#include <cstdint>

#include "core/cpu_time.h"
#include "core/result.h"
#include "core/rusage.h"

namespace cputally::slurm {

// Slurm's jobacctinfo_* functions, which it exports but does not publish.
struct Accounting {
  void* (*create)(void* task);
  void (*destroy)(void* record);
  int (*setinfo)(void* record, int what, void* data, uint16_t protocol);
  int (*getinfo)(void* record, int what, void* data, uint16_t protocol);
  void (*aggregate)(void* into, void* from);

  static Result<Accounting> of_this_process();
};

class Record {
 public:
  // `spank` is the handle of the init hook, when the record is still as Slurm created it. Follows
  // no pointer, so that no layout can crash it, and fails unless exactly one member fits.
  static Result<Record> find(const void* spank, const Accounting& accounting);

  Result<CpuTime> read() const;

  // To the microsecond. If that does not read back, the record gets its old value again.
  Status write(const CpuTime& time) const;

 private:
  Record(const Accounting& accounting, uintptr_t member, uintptr_t address)
      : accounting_(accounting), member_(member), address_(address) {}

  void set_times(const CpuTime& old, const CpuTime& time) const;
  void set_cpu_resource(Nanos total) const;
  void* pointer() const { return reinterpret_cast<void*>(address_); }

  Accounting accounting_;
  uintptr_t member_;  // where the step points to it
  uintptr_t address_;
};

// How far above the truth a record of `recorded` can be, if the step's `tasks` were waited for
// with `waited` in all. Slurm joins each part's whole seconds from a poll to the microseconds from
// wait3, which can add up to a second that nobody used.
Nanos rounding_of(Nanos recorded, Nanos waited, uint32_t tasks);

}  // namespace cputally::slurm
