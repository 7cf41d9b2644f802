// The words and figures that the table and the page share.
#pragma once

#include "cli/report/view.h"
#include "cli/table.h"

namespace cputally::cli {

// "1,234,567".
std::string with_commas(uint64_t count);
// "1 job", "2 jobs".
std::string counted(uint64_t count, std::string_view noun);
// "12,345", "12.3" or "0.12"; "-" for unknown.
std::string hours_text(std::optional<Nanos> time);
// "12%" or "1.2%"; "-" for unknown.
std::string percent_text(std::optional<double> fraction);
std::string_view or_unknown(std::string_view value);

// Whether a table of `view` is better read in hours than in days and years.
bool reads_in_hours(const ReportView& view);
bool has_unsplit(const ReportView& view);
// "+" after a total that is a lower bound.
std::string total_text(const report::Totals& totals, bool in_hours);
// "!" after the efficiency of a job that used more than it was given.
std::string efficiency_text(const report::Totals& totals, bool of_job);

// Scaled so that the longest of `view`'s rows is whole.
std::vector<Bar> bars_of(const ReportView& view);
// "2026-01-01 to 2026-12-31"; empty if no run has a date.
std::string period_text(const report::Tally& tally);
// What a reader must know of the figures.
std::vector<std::string> footnotes(const ReportView& view);

struct FindingText {
  std::string headline, detail;
};
FindingText describe_finding(const report::Finding& finding);

}  // namespace cputally::cli
