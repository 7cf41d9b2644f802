// The one record type that every accounting format is read into.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/cpu_time.h"

namespace cputally::report {

using Moment = std::chrono::sys_time<std::chrono::milliseconds>;

// Whose job ids a record uses. Torque's accounting log cannot be told from PBS's.
enum class Scheduler : uint8_t { slurm, pbs, htcondor, gridengine, other };

// Adds what is known of `more` to what is known of `sum`.
constexpr void add_known(std::optional<Nanos>& sum, const std::optional<Nanos>& more) {
  if (more) sum = sum.value_or(Nanos{}) + *more;
}

// What a record says of CPU time. It may lack any of the three.
struct Cpu {
  std::optional<Nanos> user;
  std::optional<Nanos> system;
  std::optional<Nanos> total;

  constexpr Nanos parts() const { return user.value_or(Nanos{}) + system.value_or(Nanos{}); }

  constexpr Cpu& operator+=(const Cpu& more) {
    add_known(user, more.user);
    add_known(system, more.system);
    add_known(total, more.total);
    return *this;
  }

  // Takes the total from the parts where it is missing, or falls short of them by more than
  // `rounding`. Returns whether it fell short.
  constexpr bool complete_total(Nanos rounding) {
    const bool short_of_parts = total && *total + rounding < parts();
    if (short_of_parts || (!total && user && system)) total = parts();
    return short_of_parts;
  }
};

// The part of a run that is known to have been on one host.
struct Share {
  std::string_view host;
  Cpu cpu;
  std::optional<Nanos> allocated;
};

// Empty text is unknown. The text belongs to the reader, and lasts until the sink returns.
struct Record {
  enum class Kind : uint8_t {
    run,      // the scheduler's record of a whole run
    task,     // CPU time that the scheduler leaves out of its run's record
    journal,  // our figure for one step on one host
  };

  Kind kind = Kind::run;
  Scheduler scheduler = Scheduler::other;
  bool partial = false;        // the CPU time is a lower bound
  bool contradictory = false;  // its own total is less than its parts
  bool scaled = false;         // journals: the scheduler records a multiple of this time
  uint32_t runs = 1;

  std::string_view job;
  std::string_view node_job;  // the id as the nodes know it, where that is another
  std::string_view run;       // journals: tells reruns apart
  std::string_view step;      // tasks and journals
  std::string_view name, user, group, account, queue;
  std::string_view host;  // the first, if there are several

  std::optional<uint32_t> cores;
  std::optional<uint32_t> nodes;
  std::optional<Moment> submitted;  // only where a requeue does not change it
  std::optional<Moment> start;
  std::optional<Moment> end;
  std::optional<Nanos> wall;

  Cpu cpu;
  std::optional<Nanos> missed;  // how much less than `cpu` the scheduler alone measured
  std::span<const Share> shares;

  constexpr std::optional<Nanos> allocated() const {
    if (!wall || !cores) return std::nullopt;
    return *wall * *cores;
  }

  constexpr std::optional<Nanos> start_to_end() const {
    if (!start || !end || *end < *start) return std::nullopt;
    return Nanos(*end - *start);
  }
};

// Whether the scheduler's total is so far above ours that processes must have left the cgroup.
// Schedulers round to a second on each node.
constexpr bool exceeds_ours(Nanos theirs, Nanos ours, uint32_t nodes) {
  return theirs > ours + ours / 100 + std::chrono::seconds(std::max(nodes, 1U));
}

class RecordSink {
 public:
  virtual ~RecordSink() = default;
  virtual void add(const Record& record) = 0;
};

}  // namespace cputally::report
