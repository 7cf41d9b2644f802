// What a record proves about how its job ran. CPU time beyond the wall time proves that several
// cores were at work; a middling ratio proves nothing.
#pragma once

#include <string_view>

#include "report/record.h"

namespace cputally::report {

enum class Shape : uint8_t {
  unproven,
  idle,        // under 2% of one core
  serial,      // about one core
  threaded,    // clearly more than one core, on one node
  parallel,    // clearly more than one core, on nodes that the record does not count
  multi_node,  // more than one node
};

Shape shape_of(const Record& record);
// Empty for `unproven`.
std::string_view name_of(Shape shape);

// Whether the run used more CPU time than `cores` can give, beyond all rounding.
bool clearly_exceeds(const Record& record, uint32_t cores);

inline bool above_allocation(const Record& record) {
  return record.cores > 0U && clearly_exceeds(record, *record.cores);
}

// Whether it held three cores or more and used one at most. Two are often one core's two threads.
bool used_one_of_many(const Record& record);

// Why the record cannot be true; empty if it can.
std::string_view impossibility(const Record& record);

}  // namespace cputally::report
