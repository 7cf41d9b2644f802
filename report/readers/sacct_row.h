// What one row of sacct's output means.
#pragma once

#include "report/calendar.h"
#include "report/readers/sacct_layout.h"

namespace cputally::report {

constexpr bool is_step_id(std::string_view id) { return id.find('.') != std::string_view::npos; }

constexpr std::string_view id_of(const SacctRow& row) {
  return row[SacctColumn::id].empty() ? row[SacctColumn::raw_id] : row[SacctColumn::id];
}

// Whether the job's run is over. A row that does not say is taken to be.
bool has_ended(const SacctRow& row);

struct SacctReading {
  std::string fault;            // why the row cannot be read
  bool odd_values = false;      // a count or the state is not of its kind, as if columns had moved
  bool odd_dates = false;       // a date is there but cannot be read
  std::optional<Nanos> polled;  // the CPU time in TRESUsageInTot
};

// Fills `record` from the row of a job or a step.
SacctReading read_sacct_row(const SacctRow& row, Calendar& calendar, Record& record);

}  // namespace cputally::report
