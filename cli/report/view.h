// A finished report, and the four ways to print it.
#pragma once

#include "report/findings.h"
#include "report/tally.h"

namespace cputally::cli {

struct ReportView {
  const report::Tally& tally;
  std::vector<const report::Row*> rows;  // sorted, and cut to --top
  const report::Tally* days = nullptr;   // for HTML
  std::optional<std::vector<report::Finding>> findings;
  std::string selection;  // "group physics"; empty for all runs
  uint64_t unreadable = 0;
  std::vector<std::string> notes;  // on what is not in the totals
};

void print_report_table(const ReportView& view);
void print_report_csv(const ReportView& view);
void print_report_json(const ReportView& view);
void print_report_html(const ReportView& view);

}  // namespace cputally::cli
