#include "report/shape.h"

#include <array>

namespace cputally::report {
namespace {

bool is_whole_seconds(Nanos time) { return time % std::chrono::seconds(1) == Nanos{}; }

// How far rounding, or a clock that started late, can have moved `time`.
Nanos doubt_in(Nanos time) {
  return std::chrono::milliseconds(is_whole_seconds(time) ? 1000 : 100);
}

// Whether it ran long enough, and was measured fully enough, for a low ratio to mean something.
bool can_prove_little_use(const Record& record) {
  return record.cpu.total && record.wall && !record.partial &&
         *record.wall >= 3 * doubt_in(*record.wall);
}

bool at_most_one_core(Nanos cpu, Nanos wall) { return cpu * 10 <= wall * 11; }

}  // namespace

bool clearly_exceeds(const Record& record, uint32_t cores) {
  if (!record.cpu.total || !record.wall || *record.cpu.total <= *record.wall * cores) return false;
  // PBS records only the last phase's wall time for a job that gave nodes back.
  const Nanos wall = std::max(*record.wall, record.start_to_end().value_or(Nanos{}));
  if (at_most_one_core(*record.cpu.total, wall * cores)) return false;
  return !at_most_one_core(*record.cpu.total, (wall + doubt_in(wall)) * cores);
}

Shape shape_of(const Record& record) {
  if (record.runs == 0 || !impossibility(record).empty()) return Shape::unproven;
  if (record.nodes > 1U) return record.wall == Nanos{} ? Shape::unproven : Shape::multi_node;
  const bool one_node = record.nodes == 1U || record.cores == 1U;
  if (clearly_exceeds(record, 1)) return one_node ? Shape::threaded : Shape::parallel;
  // Processes on other nodes may be missing from the record.
  if (!one_node || !can_prove_little_use(record)) return Shape::unproven;
  const Nanos cpu = record.cpu.total.value_or(Nanos{});
  const Nanos wall = record.wall.value_or(Nanos{});
  if ((is_whole_seconds(cpu) ? cpu + std::chrono::seconds(1) : cpu) * 50 < wall) return Shape::idle;
  return cpu * 10 >= wall * 8 && at_most_one_core(cpu, wall) ? Shape::serial : Shape::unproven;
}

std::string_view name_of(Shape shape) {
  constexpr std::array<std::string_view, 6> kNames{"",         "idle",     "serial",
                                                   "threaded", "parallel", "multi-node"};
  return kNames.at(static_cast<size_t>(shape));
}

bool used_one_of_many(const Record& record) {
  return record.cores >= 3U && record.cpu.total && record.wall &&
         at_most_one_core(*record.cpu.total, *record.wall) && can_prove_little_use(record);
}

std::string_view impossibility(const Record& record) {
  constexpr uint32_t kMostCoresInANode = 2048;
  if (record.contradictory) return "user and system time are more than its total";
  // An hour allows for a local time that comes twice when the clocks go back.
  if (record.start && record.end && *record.end + std::chrono::hours(1) < *record.start) {
    return "it ends before it starts";
  }
  const uint64_t nodes = std::max(record.nodes.value_or(record.cores.value_or(1)), 1U);
  const uint64_t cores = std::max<uint64_t>(nodes * kMostCoresInANode, record.cores.value_or(0));
  if (record.runs > 0 && (record.nodes || record.cores) &&
      clearly_exceeds(record, static_cast<uint32_t>(std::min<uint64_t>(cores, 100'000'000)))) {
    return "more CPU time than any machine gives in its wall time";
  }
  return {};
}

}  // namespace cputally::report
