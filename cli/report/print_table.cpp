#include <cstdio>
#include <utility>

#include "cli/format.h"
#include "cli/report/wording.h"
#include "core/text.h"

namespace cputally::cli {
namespace {

void print_text(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stdout); }

// `text` broken at spaces, after `lead` on the first line and as many spaces on the rest.
std::string hanging(const std::string& lead, std::string_view raw, size_t columns) {
  const std::string text = printable(raw);
  const size_t room = std::max<size_t>(columns, lead.size() + 20) - lead.size();
  std::string out = lead;
  size_t used = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string word = fit(take_until(rest, ' '), room);
    if (used > 0) {
      const bool fits = used + 1 + display_width(word) <= room;
      out += fits ? " " : '\n' + std::string(lead.size(), ' ');
      used = fits ? used + 1 : 0;
    }
    out += word;
    used += display_width(word);
  }
  return out + '\n';
}

void print_findings(const std::vector<report::Finding>& findings, const Display& display) {
  if (findings.empty()) return print_text("Nothing stands out.\n");
  print_text("CPU TIME  FINDING\n");
  for (const report::Finding& finding : findings) {
    const auto [headline, detail] = describe_finding(finding);
    const std::string waste = human_duration(finding.waste);
    const std::string lead = std::string(8 - std::min<size_t>(waste.size(), 8), ' ') + waste + "  ";
    const std::string first = hanging(lead, headline, display.columns);
    print_text(display.colour ? concat("\033[1m", first, "\033[0m") : first);
    print_text(hanging(std::string(lead.size(), ' '), detail, display.columns));
  }
}

// The columns after the keys.
class FigureColumns {
 public:
  explicit FigureColumns(const ReportView& view)
      : hours_(reads_in_hours(view)),
        unsplit_(has_unsplit(view)),
        by_job_(view.tally.by(report::Key::job)),
        owner_(by_job_ && !view.tally.by(report::Key::user)) {
    const report::Totals& all = view.tally.total();
    split_ = all.user() || all.system() || !unsplit_;
    runs_ =
        !by_job_ || std::ranges::any_of(view.rows, [](auto* row) { return row->totals.jobs != 1; });
  }

  // Calls `add` with each column and its cell.
  template <class Add>
  void each(const report::Totals& totals, const report::JobFacts* job, Add add) const {
    const auto time = [&](std::optional<Nanos> value) {
      return hours_ ? hours_text(value) : human_duration(value);
    };
    const auto title = [&](std::string_view name) { return concat(name, hours_ ? " h" : ""); };
    if (owner_) add({"OWNER", Column::name, 2}, job != nullptr ? job->user : "");
    if (by_job_) add({"NAME", Column::name, 9}, job != nullptr ? job->name : "");
    if (runs_)
      add({by_job_ ? "RUNS" : "JOBS", Column::figure, by_job_ ? 7 : 0}, with_commas(totals.jobs));
    if (split_) {
      add({hours_ || by_job_ ? title("USER") : "USER CPU"}, time(totals.user()));
      add({title("SYSTEM")}, time(totals.system()));
      if (unsplit_) add({title("UNSPLIT"), Column::figure, 5}, time(totals.unsplit()));
    }
    add({title("TOTAL")}, total_text(totals, hours_));
    if (split_) add({"SYS%", Column::figure, 4}, percent_text(totals.system_share()));
    add({"CORE h", Column::figure, by_job_ ? 8 : 3}, hours_text(totals.allocated()));
    add({"EFF", Column::figure, 1}, efficiency_text(totals, job != nullptr));
    if (by_job_) {
      const std::string_view shape = job != nullptr ? name_of(job->shape) : " ";
      add({"RAN", Column::word}, std::string(shape.empty() ? "-" : shape));
    }
  }

  bool split() const { return split_; }
  bool unsplit() const { return unsplit_; }

 private:
  bool hours_, unsplit_, by_job_, owner_;
  bool split_ = false;
  bool runs_ = false;
};

}  // namespace

void print_report_table(const ReportView& view) {
  const Display display = display_of_stdout();
  if (view.findings) return print_findings(*view.findings, display);
  if (view.rows.empty()) return print_text("No runs.\n");

  const FigureColumns figures(view);
  const std::vector<report::Key>& keys = view.tally.keys();
  std::vector<Column> columns;
  for (const report::Key key : keys) {
    std::string title(name_of(key));
    for (char& letter : title) letter = static_cast<char>(letter - 'a' + 'A');
    columns.push_back({title, is_period(key) ? Column::word : Column::name});
  }
  figures.each({}, nullptr, [&](const Column& column, const auto&) { columns.push_back(column); });
  Table table(std::move(columns));

  std::vector<std::string> cells;
  const auto add_cell = [&](const Column&, std::string cell) { cells.push_back(std::move(cell)); };
  const std::vector<Bar> bars = bars_of(view);
  for (size_t i = 0; i < view.rows.size(); ++i) {
    const report::Row& row = *view.rows[i];
    for (size_t k = 0; k < keys.size(); ++k) cells.emplace_back(or_unknown(row.value(k)));
    figures.each(row.totals, row.job.get(), add_cell);
    table.add(std::exchange(cells, {}), bars[i]);
  }
  cells.resize(keys.size());
  cells[0] = "total";
  figures.each(view.tally.total(), nullptr, add_cell);
  table.add(std::move(cells));
  print_text(table.render(display));

  std::vector<std::string> notes = footnotes(view);
  if (!figures.split()) notes.emplace_back("The records do not split user from system time.");
  const std::string period = period_text(view.tally);
  std::string below = period.empty() ? "" : concat("Runs that ended ", period, ".  ");
  if (display.terminal) below += bar_legend(display, figures.unsplit());
  if (!below.empty() || !notes.empty()) print_text("\n");
  if (!below.empty()) print_text(concat(trim(below), '\n'));
  for (const std::string& note : notes) print_text(hanging("", note, display.columns));
}

}  // namespace cputally::cli
