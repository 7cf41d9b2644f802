// CSV and JSON, which have the same fields.
#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "cli/report/wording.h"
#include "core/text.h"

namespace cputally::cli {
namespace {

// Writes one object or line at a time, so that a million jobs are never all text at once.
class FieldWriter {
 public:
  enum Style { json, csv, csv_header };
  explicit FieldWriter(Style style) : style_(style) {}

  void text(std::string_view name, std::string_view value) {
    if (value.empty()) return unknown(name);
    put(name, style_ == json ? json_text(value) : csv_text(value));
  }
  void seconds(std::string_view name, std::optional<Nanos> time) {
    time ? put(name, exact_seconds(*time)) : unknown(name);
  }
  void count(std::string_view name, std::optional<uint64_t> value) {
    value ? put(name, std::to_string(*value)) : unknown(name);
  }
  // To nine places, which spares a spreadsheet from exponents.
  void real(std::string_view name, std::optional<double> value) {
    seconds(name, value ? std::optional(from_seconds(*value)) : std::nullopt);
  }
  void date(std::string_view name, std::optional<report::Moment> moment) {
    text(name, moment ? calendar_.spell(*moment) : "");
  }

  void flush(std::string_view before, std::string_view after) {
    for (const std::string_view part : {before, std::string_view(line_), after}) {
      std::fwrite(part.data(), 1, part.size(), stdout);
    }
    line_.clear();
    first_ = true;
  }

 private:
  void unknown(std::string_view name) { put(name, style_ == json ? "null" : ""); }
  void put(std::string_view name, std::string_view value) {
    if (!std::exchange(first_, false)) line_ += style_ == json ? ", " : ",";
    if (style_ == json) line_.append(1, '"').append(name).append("\": ");
    line_ += style_ == csv_header ? name : value;
  }

  Style style_;
  std::string line_;
  bool first_ = true;
  report::Calendar calendar_;
};

void write_totals(FieldWriter& out, const report::Totals& totals) {
  out.count("jobs", totals.jobs);
  out.seconds("user_seconds", totals.user());
  out.seconds("system_seconds", totals.system());
  out.seconds("total_seconds", totals.total());
  out.seconds("unsplit_seconds", totals.unsplit());
  out.real("system_share", totals.system_share());
  const auto allocated = totals.allocated();
  out.seconds("core_hours", allocated ? std::optional(*allocated / 3600) : std::nullopt);
  out.real("efficiency", totals.efficiency());
  out.count("unknown_jobs", totals.unknown);
  out.count("partial_jobs", totals.partial);
  out.count("above_allocation_jobs", totals.above_allocation);
}

// Without a row, only the names matter.
void write_row(FieldWriter& out, const report::Tally& tally, const report::Row* row) {
  for (size_t i = 0; i < tally.keys().size(); ++i) {
    out.text(name_of(tally.keys()[i]), row != nullptr ? row->value(i) : "");
  }
  write_totals(out, row != nullptr ? row->totals : tally.total());
  if (!tally.by(report::Key::job)) return;
  const report::JobFacts none;
  const report::JobFacts& job = row != nullptr ? *row->job : none;
  if (!tally.by(report::Key::user)) out.text("user", job.user);
  out.text("name", job.name);
  out.text("ran", name_of(job.shape));
  out.count("cores", job.cores);
  out.count("nodes", job.nodes);
  out.seconds("wall_seconds", job.wall);
  out.date("start", job.start);
  out.date("end", job.end);
}

void write_finding(FieldWriter& out, const report::Finding& finding) {
  const auto [headline, detail] = describe_finding(finding);
  out.text("kind", name_of(finding.kind));
  out.text("about", finding.about ? name_of(*finding.about) : "");
  out.text("subject", finding.subject);
  out.seconds("waste_seconds", finding.waste);
  out.count("jobs", finding.jobs);
  out.text("worst_job", finding.worst ? std::string_view(finding.worst->job) : "");
  out.text("text", concat(headline, ". ", detail));
}

}  // namespace

void print_report_csv(const ReportView& view) {
  FieldWriter header(FieldWriter::csv_header);
  view.findings ? write_finding(header, {}) : write_row(header, view.tally, nullptr);
  header.flush("", "\n");
  FieldWriter out(FieldWriter::csv);
  if (view.findings) {
    for (const report::Finding& finding : *view.findings) {
      write_finding(out, finding);
      out.flush("", "\n");
    }
    return;
  }
  for (const report::Row* row : view.rows) {
    write_row(out, view.tally, row);
    out.flush("", "\n");
  }
}

void print_report_json(const ReportView& view) {
  FieldWriter out(FieldWriter::json);
  const auto print_array = [&](std::string_view name, const auto& items, auto write) {
    fmt::print(",\n  \"{}\": [", name);
    for (size_t i = 0; i < items.size(); ++i) {
      write(items[i]);
      out.flush(i == 0 ? "\n    {" : ",\n    {", "}");
    }
    std::fputs(items.empty() ? "]" : "\n  ]", stdout);
  };
  write_totals(out, view.tally.total());
  out.flush("{\n  \"total\": {", "}");
  print_array("rows", view.rows, [&](const report::Row* row) {
    std::string key(row->value(0));
    for (size_t i = 1; i < view.tally.keys().size(); ++i) key += concat(',', row->value(i));
    out.text("key", key);
    write_row(out, view.tally, row);
  });
  if (view.findings) {
    print_array("findings", *view.findings, [&](const auto& one) { write_finding(out, one); });
  }
  fmt::print(",\n  \"unreadable_lines\": {}\n}}\n", view.unreadable);
}

}  // namespace cputally::cli
