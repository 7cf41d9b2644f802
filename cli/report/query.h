// The options of a report, checked and in the report library's terms.
#pragma once

#include "cli/report/report.h"
#include "report/input.h"
#include "report/selection.h"

namespace cputally::cli {

enum class Measure {
  total,
  user,
  system,
  unsplit,
  jobs,
  system_share,
  core_hours,
  efficiency,
  key
};

struct Query {
  report::InputOptions input;
  report::Criteria criteria;
  std::vector<report::Key> keys;
  Measure sort = Measure::total;
};

Result<Query> make_query(const ReportOptions& options);

}  // namespace cputally::cli
