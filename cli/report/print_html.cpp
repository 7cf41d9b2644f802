// One page that needs nothing else: no script, no font, no request.
#include <fmt/format.h>

#include "cli/format.h"
#include "cli/report/time_chart.h"
#include "cli/report/wording.h"
#include "core/text.h"

namespace cputally::cli {
namespace {

constexpr std::string_view kPageStyle = R"(
:root{color-scheme:light dark;--ink:#1c2430;--soft:#5b6675;--rule:#e1e5eb;--page:#fff;--tile:#f4f6f9;
--user:#2b6cb0;--system:#e8892b;--unsplit:#a9b2bf}
@media screen and (prefers-color-scheme:dark){:root{--ink:#e6eaf0;--soft:#9aa5b4;--rule:#303845;
--page:#14181f;--tile:#1e242e;--user:#5b9be0;--unsplit:#667080}}
body{margin:0 auto;padding:32px 20px;max-width:980px;background:var(--page);color:var(--ink);
font:15px/1.45 system-ui,sans-serif;print-color-adjust:exact;-webkit-print-color-adjust:exact}
body.wide{max-width:1320px}.wide .name{max-width:150px}.wide td,.wide th{padding:5px 6px}
h1{margin:0;font-size:26px}h2{margin:30px 0 10px;font-size:17px}
h1,li{overflow-wrap:anywhere}p{margin:4px 0;color:var(--soft)}
dl{display:grid;grid-template-columns:repeat(auto-fit,minmax(140px,1fr));gap:10px;margin:20px 0 14px}
dl div{padding:12px 14px;border-radius:8px;background:var(--tile)}
dt{color:var(--soft);font-size:13px}dd{margin:0;font-size:22px;font-weight:600}
.user{background:var(--user);fill:var(--user)}.system{background:var(--system);fill:var(--system)}
.unsplit{background:var(--unsplit);fill:var(--unsplit)}
.legend i{display:inline-block;width:11px;height:11px;margin-right:6px;border-radius:2px}
.legend span{margin-right:18px;white-space:nowrap}
.scroll{overflow-x:auto}svg{display:block;min-width:640px}
svg text{fill:var(--soft);font-size:12px}svg line{stroke:var(--rule)}
table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:5px 8px;border-bottom:1px solid var(--rule);text-align:right;white-space:nowrap}
th{color:var(--soft);font-size:13px;font-weight:500}tfoot td{border:0;font-weight:600}
.name{max-width:190px;overflow:hidden;text-align:left;text-overflow:ellipsis}
.bar{width:40%;min-width:80px}.bar div{display:flex;height:13px}
ol{margin:0;padding-left:24px}li{margin-bottom:8px}footer{margin-top:26px;font-size:13px}
)";

std::string html_text(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    const bool special = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    special ? out += concat("&#", static_cast<int>(c), ';') : out += c;
  }
  return out;
}

std::string name_cell(std::string_view name) {
  const std::string text = html_text(name);
  return concat("<td class=\"name\"", name.size() > 20 ? " title=\"" + text + '"' : "", '>', text,
                "</td>");
}

void print_tiles(const ReportView& view) {
  const report::Totals& all = view.tally.total();
  const bool hours = all.total() >= std::chrono::hours(1);
  fmt::print("<dl>\n");
  for (const auto& [label, value] : std::initializer_list<std::pair<const char*, std::string>>{
           {hours ? "CPU hours used" : "CPU time used", total_text(all, hours)},
           {"System share", percent_text(all.system_share())},
           {"Core-hours allocated", hours_text(all.allocated())},
           {"Efficiency", percent_text(all.efficiency())},
           {"Jobs", with_commas(all.jobs)}}) {
    fmt::print("<div><dt>{}</dt><dd>{}</dd></div>\n", label, html_text(value));
  }
  fmt::print(
      "</dl>\n<p class=\"legend\"><span><i class=\"user\"></i>user time</span> "
      "<span><i class=\"system\"></i>system time</span> {}</p>\n",
      has_unsplit(view) ? "<span><i class=\"unsplit\"></i>unsplit</span>" : "");
}

void print_html_findings(const std::vector<report::Finding>& findings) {
  fmt::print("<section><h2>Worth acting on</h2>\n{}<ol>\n",
             findings.empty() ? "<p>Nothing stands out.</p>" : "");
  for (const report::Finding& finding : findings) {
    const auto [headline, detail] = describe_finding(finding);
    const bool hours = finding.waste >= std::chrono::hours(1);
    fmt::print("<li><b>{}</b> &middot; {}<p>{}</p></li>\n",
               hours ? hours_text(finding.waste) + " hours" : human_duration(finding.waste),
               html_text(headline), html_text(detail));
  }
  fmt::print("</ol></section>\n");
}

void print_html_rows(const ReportView& view) {
  const std::vector<report::Key>& keys = view.tally.keys();
  const bool hours = reads_in_hours(view);
  const bool unsplit = has_unsplit(view);
  const bool by_job = view.tally.by(report::Key::job);
  const auto figures = [&](const report::Totals& totals, bool of_job) {
    const auto time = [&](std::optional<Nanos> value) {
      return hours ? hours_text(value) : human_duration(value);
    };
    std::vector cells{with_commas(totals.jobs),       time(totals.user()),
                      time(totals.system()),          time(totals.unsplit()),
                      total_text(totals, hours),      percent_text(totals.system_share()),
                      hours_text(totals.allocated()), efficiency_text(totals, of_job)};
    if (!unsplit) cells.erase(cells.begin() + 3);
    std::string out;
    for (const std::string& cell : cells) out += concat("<td>", html_text(cell), "</td>");
    return out;
  };

  std::string by;
  std::string titles;
  for (const report::Key key : keys) {
    by += concat(by.empty() ? "" : " and ", name_of(key));
    titles += concat("<th class=\"name\">", static_cast<char>(name_of(key)[0] - 'a' + 'A'),
                     name_of(key).substr(1), "</th>");
  }
  if (by_job)
    titles += R"(<th class="name">Owner</th><th class="name">Name</th><th class="name">Ran</th>)";
  fmt::print(
      "<section><h2>CPU {} by {}</h2>\n<div class=\"scroll\"><table>\n<thead><tr>{}<th></th>"
      "<th>{}</th><th>User</th><th>System</th>{}<th>Total</th><th>System %</th>"
      "<th>Core-hours</th><th>Efficiency</th></tr></thead>\n<tbody>\n",
      hours ? "hours" : "time", by, titles, by_job ? "Runs" : "Jobs",
      unsplit ? "<th>Unsplit</th>" : "");
  const std::vector<Bar> bars = bars_of(view);
  for (size_t i = 0; i < view.rows.size(); ++i) {
    const report::Row& row = *view.rows[i];
    std::string names;
    for (size_t k = 0; k < keys.size(); ++k) names += name_cell(or_unknown(row.value(k)));
    if (row.job) {
      names +=
          name_cell(row.job->user) + name_cell(row.job->name) + name_cell(name_of(row.job->shape));
    }
    fmt::print(
        "<tr>{}<td class=\"bar\"><div><i class=\"user\" style=\"width:{:.2f}%\"></i>"
        "<i class=\"system\" style=\"width:{:.2f}%\"></i>"
        "<i class=\"unsplit\" style=\"width:{:.2f}%\"></i></div></td>{}</tr>\n",
        names, 100 * bars[i].user, 100 * bars[i].system, 100 * bars[i].unsplit,
        figures(row.totals, by_job));
  }
  fmt::print(
      "</tbody>\n<tfoot><tr><td class=\"name\" colspan=\"{}\">Total</td>{}</tr></tfoot>\n"
      "</table></div></section>\n",
      keys.size() + (by_job ? 4 : 1), figures(view.tally.total(), false));
}

}  // namespace

void print_report_html(const ReportView& view) {
  const std::string title =
      html_text(view.selection.empty() ? "CPU use" : "CPU use: " + view.selection);
  const std::string period = period_text(view.tally);
  fmt::print(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" "
      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n</head>\n<body{3}>\n<h1>{0}</h1>\n{2}",
      title, kPageStyle, period.empty() ? "" : "<p>Jobs that ended " + period + "</p>\n",
      view.tally.by(report::Key::job) ? " class=\"wide\"" : "");
  print_tiles(view);
  if (view.days != nullptr) fmt::print("{}", time_chart(*view.days));
  if (view.findings) print_html_findings(*view.findings);
  if (!view.rows.empty()) print_html_rows(view);
  fmt::print("<footer>\n");
  for (const std::string& note : footnotes(view)) fmt::print("<p>{}</p>\n", html_text(note));
  for (const std::string& note : view.notes) fmt::print("<p>Note: {}</p>\n", html_text(note));
  fmt::print(
      "<p>User time is spent in the job's own code, and system time in the kernel on its behalf. "
      "Unsplit time is recorded only as a total. Efficiency is CPU time over the core-hours "
      "allocated. A job counts on the day it ended. Made by cputally.</p>\n"
      "</footer>\n</body>\n</html>\n");
}

}  // namespace cputally::cli
