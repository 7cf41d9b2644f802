#include "cli/report/wording.h"

#include <fmt/format.h>

#include <cmath>

#include "cli/format.h"
#include "core/text.h"

namespace cputally::cli {

std::string with_commas(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, 1, ',');
  return text;
}

std::string counted(uint64_t count, std::string_view noun) {
  return concat(with_commas(count), ' ', noun, count == 1 ? "" : "s");
}

std::string hours_text(std::optional<Nanos> time) {
  if (!time) return "-";
  const double hours = to_seconds(*time) / 3600;
  if (hours >= 1e15) return fmt::format("{:.1e}", hours);
  if (hours >= 99.95 || hours == 0) return with_commas(static_cast<uint64_t>(std::llround(hours)));
  if (hours < 0.005) return "<0.01";
  return fmt::format("{:.{}f}", hours, hours < 0.995 ? 2 : 1);
}

std::string percent_text(std::optional<double> fraction) {
  if (!fraction) return "-";
  if (*fraction >= 99.995) return ">9999%";
  return fmt::format("{:.{}f}%", *fraction * 100, *fraction > 0 && *fraction < 0.0995 ? 1 : 0);
}

std::string_view or_unknown(std::string_view value) { return value.empty() ? "(unknown)" : value; }

bool reads_in_hours(const ReportView& view) {
  return !view.tally.by(report::Key::job) && view.tally.total().total() >= std::chrono::hours(100);
}

bool has_unsplit(const ReportView& view) {
  // Rounding alone leaves a little over.
  return std::ranges::any_of(view.rows, [](const report::Row* row) {
    const Nanos unsplit = row->totals.unsplit().value_or(Nanos{});
    return unsplit * 1000 > row->totals.total() &&
           unsplit > std::chrono::milliseconds(2 * row->totals.jobs);
  });
}

std::string total_text(const report::Totals& totals, bool in_hours) {
  const bool lower_bound = totals.total() && totals.partial + totals.unknown > 0;
  return (in_hours ? hours_text(totals.total()) : human_duration(totals.total())) +
         (lower_bound ? "+" : "");
}

std::string efficiency_text(const report::Totals& totals, bool of_job) {
  return percent_text(totals.efficiency()) + (of_job && totals.above_allocation > 0 ? "!" : "");
}

std::vector<Bar> bars_of(const ReportView& view) {
  Nanos longest{};
  for (const report::Row* row : view.rows) {
    longest = std::max(longest, row->totals.total().value_or(Nanos{}));
  }
  const auto length = [&](std::optional<Nanos> time) {
    return report::ratio(time.value_or(Nanos{}), longest).value_or(0);
  };
  std::vector<Bar> bars;
  bars.reserve(view.rows.size());
  for (const report::Row* row : view.rows) {
    const report::Totals& totals = row->totals;
    bars.push_back({length(totals.user()), length(totals.system()), length(totals.unsplit())});
  }
  return bars;
}

std::string period_text(const report::Tally& tally) {
  const auto first = tally.first_end();
  const auto last = tally.last_end();
  if (!first || !last) return {};
  report::Calendar calendar;
  const std::string from(calendar.day_of(*first));
  const std::string_view to = calendar.day_of(*last);
  return from == to ? from : concat(from, " to ", to);
}

std::vector<std::string> footnotes(const ReportView& view) {
  const report::Totals& all = view.tally.total();
  std::vector<std::string> notes;
  if (const size_t rows = view.tally.rows().size(); view.rows.size() < rows) {
    notes.push_back(concat(with_commas(view.rows.size()), " of ", with_commas(rows),
                           " rows are shown; the total is of all."));
  }
  const std::string_view mark = all.total() ? "+ " : "";
  if (all.unknown > 0) {
    notes.push_back(concat(mark, "No total is recorded for ", counted(all.unknown, "run"), '.'));
  }
  if (all.partial > 0) {
    notes.push_back(concat(mark, "Only a part was measured of ", counted(all.partial, "run"), '.'));
  }
  const auto split = report::ratio(all.well_split().total(), all.total().value_or(Nanos{}));
  if (split > 0 && split < 0.9) {
    notes.push_back(
        concat("The system share is of the ", percent_text(split), " of the time that is split."));
  }
  if (all.above_allocation > 0) {
    notes.push_back(concat(view.tally.by(report::Key::job) ? "! " : "",
                           counted(all.above_allocation, "run"),
                           " used more CPU time than was allocated."));
  }
  return notes;
}

FindingText describe_finding(const report::Finding& finding) {
  using enum report::Finding::Kind;
  const auto worst = finding.worst.value_or(report::Finding::Example{});
  const std::string subject =
      finding.about ? concat(name_of(*finding.about), ' ', or_unknown(finding.subject)) : "";
  const std::string runs = counted(finding.jobs, "run");
  const std::string job =
      concat(finding.jobs > 1 ? "The worst, job " : "Job ", worst.job, finding.jobs > 1 ? "," : "");
  const std::string cores = fmt::format("{} was given {} and kept {:.1f} busy.", job,
                                        counted(worst.cores.value_or(0), "core"), worst.cores_used);
  switch (finding.kind) {
    case system_share:
      return {concat(subject, worst.user.empty() ? "" : " of " + worst.user,
                     worst.host.empty() ? "" : " on " + worst.host, ": ",
                     percent_text(finding.share), " system time"),
              concat(finding.usual_share > 0
                         ? concat("The other runs have ", percent_text(finding.usual_share), ". ")
                         : "",
                     finding.about == report::Key::host
                         ? "Check its file systems, memory and kernel log."
                         : "Look for small reads and writes, paging, or many short processes.")};
    case one_core_of_many:
      return {concat(subject, ": many cores requested and one used, in ", runs),
              cores + " Request one core, or turn on the program's threads."};
    case above_allocation:
      return {concat(subject, ": more cores used than requested, in ", runs),
              cores + " Request more, or limit the program's threads."};
    case impossible:
      return {concat(counted(finding.jobs, "impossible record"), ": ", finding.cause),
              concat(job, " is in the totals all the same. Check the scheduler's record.")};
    case missed:
      return {concat("the scheduler alone would have missed ", percent_text(finding.share),
                     " of the CPU time, in ", runs),
              concat(job, " would have lacked ", human_duration(worst.waste), '.')};
  }
  return {};
}

}  // namespace cputally::cli
