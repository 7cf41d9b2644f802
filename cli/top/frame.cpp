#include "cli/top/frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/format.h"

namespace cputally::cli {
namespace {

std::string padded(std::string_view text, size_t width) {
  std::string cell = fit(text.empty() ? "-" : text, width);
  return cell.append(width - display_width(cell) + 1, ' ');
}

std::string cores_text(std::optional<double> cores) {
  if (!cores) return "-";
  return fmt::format("{:.{}f}", *cores, *cores < 99.995 ? 2 : *cores < 999.95 ? 1 : 0);
}

// Between brackets that stand for `whole` cores. A longer bar is shrunk to fit.
void add_bar(FrameLine& line, const Bar& cores, double whole, size_t width, Display display) {
  display.colour = false;
  const double used = cores.user + cores.system + cores.unsplit;
  const double scale = std::max(whole, used);
  const Bar bar{cores.user / scale, cores.system / scale, cores.unsplit / scale};
  const std::string user = draw_bar({bar.user}, width - 2, display);
  const std::string both = draw_bar(bar, width - 2, display);
  line.push_back({"[", Ink::faint});
  line.push_back({user, Ink::user});
  line.push_back({both.substr(user.size()), cores.unsplit > 0 ? Ink::plain : Ink::system});
  line.push_back({std::string(width - 2 - display_width(both), ' ') + "] ", Ink::faint});
}

std::string history_text(const History& history, double whole, size_t width, bool unicode) {
  // Without the full block, which would run into the row above.
  constexpr std::array<std::string_view, 7> kBlocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇"};
  constexpr std::string_view kAscii = "_.:-=*#";
  std::string text;
  for (const float cores : std::span(history).last(width)) {
    if (std::isnan(cores)) {
      text += ' ';
      continue;
    }
    const size_t level = std::lround(std::min(cores / whole, 1.0) * 6);
    text += unicode ? kBlocks[level] : kAscii.substr(level, 1);
  }
  return text + ' ';
}

Span note_of(const TopRow& row) {
  if (row.is_over()) return {row.is_in_kernel() ? "over,kernel" : "over", Ink::over};
  if (row.is_in_kernel()) return {"kernel", Ink::kernel};
  if (row.is_idle()) return {"idle", Ink::idle};
  return {row.total ? "" : "unknown", Ink::faint};
}

// 0 for a column that there is no room for.
struct TopWidths {
  size_t label = 5;
  size_t owner = 5;
  size_t bar = 0;
  size_t history = 0;
  size_t note = 7;
  size_t queue = 0;
  size_t name = 0;
};

TopWidths widths_for(std::span<const TopRow> rows, bool is_grouped, size_t columns) {
  constexpr size_t kFigures = 6 + 7 + 7 + 9;
  TopWidths wanted;
  const auto widen = [](size_t& width, std::string_view text, size_t least, size_t most) {
    if (!text.empty()) width = std::clamp(std::max(width, text.size()), least, most);
  };
  for (const TopRow& row : rows) {
    widen(wanted.label, row.label, 0, 32);
    widen(wanted.note, note_of(row).text, 0, 11);
    if (is_grouped) continue;
    widen(wanted.owner, row.owner, 0, 16);
    widen(wanted.queue, row.queue, 5, 12);
    widen(wanted.name, row.name, 4, 32);
  }
  TopWidths widths{std::min<size_t>(wanted.label, 12), std::min<size_t>(wanted.owner, 8)};
  widths.note = wanted.note;
  const size_t fixed = kFigures + widths.label + widths.owner + widths.note + 2;
  size_t room = columns - std::min(columns, fixed);
  // In order of worth: a column opens at its least width, or grows by what is left.
  const auto open = [&](size_t& width, size_t least) {
    if (least == 0 || room <= least) return;
    width = least;
    room -= least + 1;
  };
  const auto grow = [&](size_t& width, size_t most) {
    const size_t more = width > 0 && most > width ? std::min(room, most - width) : 0;
    width += more;
    room -= more;
  };
  open(widths.bar, 10);
  open(widths.history, 7);
  grow(widths.label, std::min<size_t>(wanted.label, 18));
  grow(widths.bar, 18);
  grow(widths.history, 10);
  open(widths.name, std::min<size_t>(wanted.name, 10));
  open(widths.queue, std::min<size_t>(wanted.queue, 8));
  grow(widths.label, wanted.label);
  grow(widths.owner, wanted.owner);
  grow(widths.history, kHistoryLength);
  grow(widths.name, wanted.name);
  grow(widths.queue, wanted.queue);
  grow(widths.bar, 42);
  return widths;
}

constexpr const char* kTopFigures = "{:>5} {:>6} {:>6} ";

FrameLine heading_line(const TopWidths& widths, TopGroup group) {
  const auto title = [](std::string_view text, size_t width) {
    return width > 0 ? padded(text, width) : "";
  };
  constexpr std::array kLabels{"JOB", "OWNER", "QUEUE"};
  return {{concat(title(kLabels.at(static_cast<size_t>(group)), widths.label),
                  title(group == TopGroup::none ? "OWNER" : " JOBS", widths.owner),
                  title("QUEUE", widths.queue), title("NAME", widths.name),
                  fmt::format(kTopFigures, "CORES", "USER", "SYSTEM"), title("USE", widths.bar),
                  title("HISTORY", widths.history), "   TOTAL NOTE"),
           Ink::heading}};
}

FrameLine row_line(const TopRow& row, const TopWidths& widths, bool is_grouped,
                   const Display& display) {
  Span note = note_of(row);
  FrameLine line{{padded(row.label, widths.label), row.total ? note.ink : Ink::plain}};
  if (note.text.empty()) line[0].ink = Ink::plain;
  std::string text = is_grouped ? fmt::format("{:>5} ", row.jobs) : padded(row.owner, widths.owner);
  if (widths.queue > 0) text += padded(row.queue, widths.queue);
  if (widths.name > 0) text += padded(row.name, widths.name);
  text += fmt::format(kTopFigures, row.cores ? concat(*row.cores) : "-",
                      row.busy ? cores_text(row.busy->user) : "-",
                      row.busy ? cores_text(row.busy->system) : "-");
  line.push_back({std::move(text)});

  // With no known allocation, the whole cores that it has lately needed stand in for one.
  double whole = std::max<uint32_t>(row.cores.value_or(1), 1);
  for (const float cores : row.history) {
    if (!row.cores && cores > whole) whole = std::ceil(cores - 0.05);
  }
  if (widths.bar > 0 && row.busy) {
    add_bar(line, {row.busy->user, row.busy->system}, whole, widths.bar, display);
    if (row.is_over()) line.back() = {"+ ", Ink::over};
  } else if (widths.bar > 0) {
    line.push_back({std::string(widths.bar + 1, ' ')});
  }
  if (widths.history > 0) {
    line.push_back({history_text(row.history, whole, widths.history, display.unicode), Ink::faint});
  }
  const std::string total = (row.is_partial && row.total ? ">" : "") + human_duration(row.total);
  line.push_back({fmt::format("{:>8} ", total)});
  line.push_back(std::move(note));
  return line;
}

FrameLine load_line(std::string_view title, const Load& load, std::optional<uint32_t> cores,
                    const Display& display) {
  FrameLine line{{padded(title, 8), Ink::strong}};
  if (cores && display.columns >= 70) {
    const size_t width = std::min<size_t>(display.columns - 60, 42);
    add_bar(line, {.unsplit = load.latest().value_or(0)}, *cores, width, display);
  }
  line.push_back({fmt::format("{:>5} cores", cores_text(load.latest())), Ink::strong});
  line.push_back({fmt::format("   1/5/15 min {:>5} {:>5} {:>5}", cores_text(load.average(0)),
                              cores_text(load.average(1)), cores_text(load.average(2)))});
  return line;
}

}  // namespace

std::vector<FrameLine> summary_lines(const NodeFacts& node, const NodeLoad& load,
                                     const std::vector<TopRow>& jobs, const TopView& view,
                                     const Display& display) {
  FrameLine top{{fit(node.name, 24), Ink::strong},
                {concat("  ", node.clock, node.cores ? concat("  ", *node.cores, " cores") : "",
                        "  ", jobs.size(), jobs.size() == 1 ? " job" : " jobs",
                        view.user ? " of " + fit(*view.user, 16) : "")}};
  const auto add_count = [&](bool (TopRow::*is_so)() const, const char* word, Ink ink) {
    if (const auto count = std::ranges::count_if(jobs, is_so); count > 0) {
      top.push_back({concat("  ", count, ' ', word), ink});
    }
  };
  add_count(&TopRow::is_idle, "idle", Ink::idle);
  add_count(&TopRow::is_over, "over", Ink::over);
  add_count(&TopRow::is_in_kernel, "kernel", Ink::kernel);
  return {std::move(top), load_line("All jobs", load.jobs, node.cores, display),
          load_line("Non-job", load.non_job, node.cores, display)};
}

std::vector<FrameLine> table_lines(std::span<const TopRow> rows, const TopView& view,
                                   const Display& display) {
  const bool is_grouped = view.group != TopGroup::none;
  const TopWidths widths = widths_for(rows, is_grouped, display.columns);
  std::vector<FrameLine> lines{heading_line(widths, view.group)};
  for (const TopRow& row : rows) lines.push_back(row_line(row, widths, is_grouped, display));
  return lines;
}

}  // namespace cputally::cli
