// CPU time by day, month or year, as stacked columns.
#pragma once

#include <string>

#include "report/tally.h"

namespace cputally::cli {

// An HTML section with inline SVG; empty if no run has both a date and a total.
std::string time_chart(const report::Tally& days);

}  // namespace cputally::cli
