#pragma once

#include "cli/report/query.h"
#include "report/tally.h"

namespace cputally::cli {

// The first `top` rows: largest first, or by key from the smallest. Unknowns always come last.
std::vector<const report::Row*> ordered_rows(const report::Tally& tally, Measure by, bool reverse,
                                             size_t top);

}  // namespace cputally::cli
