#include "cli/report/time_chart.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "cli/report/wording.h"

namespace cputally::cli {
namespace {

constexpr double kChartWidth = 920, kChartHeight = 250;
constexpr double kPlotLeft = 68, kPlotRight = 890, kPlotTop = 10, kPlotBottom = 222;

struct Period {
  std::string_view name;
  size_t letters;  // of a day's spelling
};

// User, system and unsplit seconds of each period, the empty ones between included.
std::map<std::string, std::array<double, 3>> chart_columns(const report::Tally& days, Period period,
                                                           report::Moment first,
                                                           report::Moment last) {
  std::map<std::string, std::array<double, 3>> columns;
  report::Calendar calendar;
  const std::chrono::hours step(period.letters == 10 ? 12 : 24 * 27);
  for (report::Moment at = first; at < last; at += step) {
    columns[std::string(calendar.day_of(at).substr(0, period.letters))];
  }
  for (const report::Row& row : days.rows()) {
    if (row.value(0).empty()) continue;
    auto& column = columns[std::string(row.value(0).substr(0, period.letters))];
    column[0] += to_seconds(row.totals.user().value_or(Nanos{}));
    column[1] += to_seconds(row.totals.system().value_or(Nanos{}));
    column[2] += to_seconds(row.totals.unsplit().value_or(Nanos{}));
  }
  return columns;
}

// The least of 1, 2, 5, 10, 20... that covers `highest` in five steps.
double grid_step(double highest) {
  const double decade = std::pow(10, std::floor(std::log10(highest / 5)));
  for (const double factor : {1, 2, 5}) {
    if (5 * factor * decade >= highest) return factor * decade;
  }
  return 10 * decade;
}

std::string chart_number(double value) {
  if (value >= 1e8 || value < 100) return fmt::format("{:.3g}", value);
  return with_commas(static_cast<uint64_t>(std::llround(value)));
}

}  // namespace

std::string time_chart(const report::Tally& days) {
  const auto first = days.first_end();
  const auto last = days.last_end();
  if (!first || !last) return {};
  const Period period = *last - *first <= std::chrono::days(100)  ? Period{"day", 10}
                        : *last - *first <= std::chrono::years(8) ? Period{"month", 7}
                                                                  : Period{"year", 4};
  const auto columns = chart_columns(days, period, *first, *last);
  double highest = 0;
  for (const auto& [name, parts] : columns) {
    highest = std::max(highest, parts[0] + parts[1] + parts[2]);
  }
  if (highest <= 0) return {};
  const bool hours = highest >= 3600;
  const double unit = hours ? 3600 : 1;
  const std::string_view unit_name = hours ? "hours" : "seconds";
  const double step = grid_step(highest / unit);
  const auto steps = static_cast<int>(std::ceil(highest / unit / step));
  const double scale = (kPlotBottom - kPlotTop) / (steps * step);

  std::string out = fmt::format(
      "<section><h2>CPU {0} by {1}</h2>\n<div class=\"scroll\"><svg viewBox=\"0 0 {2} {3}\" "
      "role=\"img\" aria-label=\"CPU {0} by {1}\">\n",
      unit_name, period.name, kChartWidth, kChartHeight);
  for (int i = 0; i <= steps; ++i) {
    const double y = kPlotBottom - i * step * scale;
    out += fmt::format(
        "<line x1=\"{}\" x2=\"{}\" y1=\"{y:.1f}\" y2=\"{y:.1f}\"/>"
        "<text x=\"{}\" y=\"{y:.1f}\" dy=\"4\" text-anchor=\"end\">{}</text>\n",
        kPlotLeft, kChartWidth, kPlotLeft - 8, chart_number(i * step), fmt::arg("y", y));
  }
  const double pitch = (kPlotRight - kPlotLeft) / static_cast<double>(columns.size());
  const double width = std::min(pitch * 0.76, 64.0);
  const double label_width = 8.0 * static_cast<double>(period.letters) + 8;
  const auto label_every = static_cast<size_t>(std::ceil(label_width / pitch));
  size_t index = 0;
  for (const auto& [name, parts] : columns) {
    const double middle = kPlotLeft + (static_cast<double>(index) + 0.5) * pitch;
    out += fmt::format("<g><title>{}: {} user, {} system and {} unsplit {}</title>", name,
                       chart_number(parts[0] / unit), chart_number(parts[1] / unit),
                       chart_number(parts[2] / unit), unit_name);
    double y = kPlotBottom;
    constexpr std::array kClasses{"user", "system", "unsplit"};
    for (size_t i = 0; i < parts.size(); ++i) {
      const double height = parts.at(i) / unit * scale;
      y -= height;
      if (height <= 0) continue;
      out +=
          fmt::format(R"(<rect class="{}" x="{:.1f}" y="{:.2f}" width="{:.1f}" height="{:.2f}"/>)",
                      kClasses.at(i), middle - width / 2, y, width, height);
    }
    out += "</g>\n";
    if (index++ % label_every == 0) {
      out += fmt::format("<text x=\"{:.1f}\" y=\"{}\" text-anchor=\"middle\">{}</text>\n", middle,
                         kPlotBottom + 20, name);
    }
  }
  return out + "</svg></div></section>\n";
}

}  // namespace cputally::cli
