#include "cli/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cwchar>
#include <nlohmann/json.hpp>

#include "core/text.h"

namespace cputally::cli {
namespace {

constexpr size_t kColumnGap = 2;
constexpr size_t kLeastBar = 8;
constexpr size_t kWidestBar = 30;

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Removes the first character of valid UTF-8 `text` and returns its width.
size_t take_character(std::string_view& text) {
  if (static_cast<unsigned char>(text[0]) < 0x80) {
    text.remove_prefix(1);
    return 1;
  }
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = ::uselocale(utf8);
  wchar_t character = 0;
  std::mbstate_t state{};
  const size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
  const int width = ::wcwidth(character);
  ::uselocale(before);
  const bool known = length <= text.size();
  text.remove_prefix(known ? length : 1);
  return known && width >= 0 ? width : 1;
}

struct BarPart {
  std::string_view label, block, ascii, colour;
};
constexpr std::array<BarPart, 3> kBarParts{{{"user", "█", "#", "\033[34m"},
                                            {"system", "▒", "=", "\033[33m"},
                                            {"unsplit", "·", ".", "\033[2m"}}};

std::string paint(const BarPart& part, size_t length, const Display& display) {
  std::string out;
  for (size_t i = 0; i < length; ++i) out += display.unicode ? part.block : part.ascii;
  return display.colour && length > 0 ? concat(part.colour, out, "\033[0m") : out;
}

}  // namespace

Display display_of_stdout() {
  if (::isatty(STDOUT_FILENO) == 0) return {};
  Display display{.terminal = true};
  if (winsize size{}; ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    display.columns = size.ws_col;
  }
  display.colour = environment_value("NO_COLOR").empty() && environment_value("TERM") != "dumb";
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = lower_case(environment_value(name));
    if (locale.empty()) continue;
    display.unicode = locale.find(".utf") != std::string::npos;
    break;
  }
  return display;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += take_character(text);
  return width;
}

std::string fit(std::string_view text, size_t columns) {
  std::string safe = printable(text);
  if (display_width(safe) <= columns) return safe;
  if (columns == 0) return {};
  std::string_view rest = safe;
  size_t kept = 0;
  for (size_t width = take_character(rest); width < columns; width += take_character(rest)) {
    kept = safe.size() - rest.size();
  }
  return safe.substr(0, kept) + '~';
}

std::string draw_bar(const Bar& bar, size_t columns, const Display& display) {
  const std::array lengths{bar.user, bar.system, bar.unsplit};
  std::string out;
  double reach = 0;
  size_t drawn = 0;
  for (size_t i = 0; i < lengths.size(); ++i) {
    // Rounding the ends, not the lengths, keeps the whole bar true.
    if (lengths[i] > 0) reach = std::min(reach + lengths[i], 1.0);
    const auto end = static_cast<size_t>(std::lround(reach * static_cast<double>(columns)));
    out += paint(kBarParts[i], end - drawn, display);
    drawn = end;
  }
  return out;
}

std::string bar_legend(const Display& display, bool with_unsplit) {
  std::string out;
  for (const BarPart& part : std::span(kBarParts).first(with_unsplit ? 3 : 2)) {
    out += concat(out.empty() ? "" : "  ", paint(part, 1, display), ' ', part.label);
  }
  return out;
}

void Table::add(std::vector<std::string> cells, std::optional<Bar> bar) {
  cells.resize(columns_.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back({std::move(cells), bar});
}

std::vector<size_t> Table::widths_within(size_t room) const {
  std::vector<size_t> natural;
  for (const Column& column : columns_) natural.push_back(std::max<size_t>(column.title.size(), 1));
  for (const Row& row : rows_) {
    for (size_t i = 0; i < natural.size(); ++i) {
      natural[i] = std::max(natural[i], display_width(row.cells[i]));
    }
  }
  // The widths with no name wider than `cap`, if they fit.
  const auto capped = [&](size_t cap, bool force = false) -> std::optional<std::vector<size_t>> {
    std::vector<size_t> widths = natural;
    size_t sum = 0;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (columns_[i].kind == Column::name) widths[i] = std::min(widths[i], cap);
      if (widths[i] > 0) sum += widths[i] + kColumnGap;
    }
    if (sum > room + kColumnGap && !force) return std::nullopt;
    return widths;
  };
  // A name cut shorter than this is worth less than a dispensable column.
  constexpr size_t kUsefulName = 14;
  constexpr size_t kShortestName = 4;
  while (!capped(kUsefulName)) {
    size_t worst = 0;
    int highest = 0;
    for (size_t i = 0; i < natural.size(); ++i) {
      if (natural[i] > 0 && columns_[i].dispensable > highest) {
        highest = columns_[i].dispensable;
        worst = i;
      }
    }
    if (highest == 0) break;
    natural[worst] = 0;
  }
  for (size_t cap = room; cap > kShortestName; --cap) {
    if (auto widths = capped(cap)) return *widths;
  }
  return capped(kShortestName, true).value_or(natural);
}

std::string Table::render(const Display& display) const {
  const bool bars = display.terminal && display.columns > 4 * kLeastBar &&
                    std::ranges::any_of(rows_, [](const Row& row) { return row.bar.has_value(); });
  const auto widths = widths_within(display.columns - (bars ? kLeastBar + kColumnGap : 0));
  size_t used = 0;
  for (const size_t width : widths) used += width > 0 ? width + kColumnGap : 0;
  const size_t bar_width = std::min(kWidestBar, display.columns - std::min(used, display.columns));

  std::string out;
  const auto write = [&](const Row& row, bool bold) {
    std::string line;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string cell = fit(row.cells[i], widths[i]);
      const std::string padding(widths[i] - display_width(cell), ' ');
      line += columns_[i].kind == Column::figure ? padding + cell : cell + padding;
      line.append(kColumnGap, ' ');
    }
    if (bars && row.bar) line += draw_bar(*row.bar, bar_width, display);
    line.erase(line.find_last_not_of(' ') + 1);
    out += bold ? concat("\033[1m", line, "\033[0m\n") : line + '\n';
  };
  Row titles;
  for (const Column& column : columns_) titles.cells.push_back(column.title);
  write(titles, display.colour);
  for (const Row& row : rows_) write(row, false);
  return out;
}

std::string exact_seconds(Nanos time) {
  const __int128 size = time.count() < 0 ? -time.count() : time.count();
  std::string out = fmt::format("{}{}.{:09}", time.count() < 0 ? "-" : "", size / 1'000'000'000,
                                static_cast<int>(size % 1'000'000'000));
  out.erase(out.find_last_not_of('0') + 1);
  if (out.back() == '.') out.pop_back();
  return out;
}

std::string json_seconds(std::optional<Nanos> time) { return time ? exact_seconds(*time) : "null"; }

std::string csv_seconds(std::optional<Nanos> time) { return time ? exact_seconds(*time) : ""; }

std::string json_text(std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) return concat('"', text, '"');
  // Escaping all but ASCII keeps C1 controls and direction marks away from a terminal.
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

std::string csv_text(std::string_view text) {
  std::string safe = printable(text);
  if (const size_t first = safe.find_first_not_of(' ');
      first != std::string::npos && std::string_view("=+-@").find(safe[first]) != safe.npos) {
    safe.insert(0, 1, '\'');
  }
  // Spreadsheets split at semicolons in much of Europe.
  if (safe.find_first_of(",;\"") == std::string::npos) return safe;
  std::string quoted = "\"";
  for (const char c : safe) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_line(std::span<const std::string> fields) {
  return fmt::format("{}\n", fmt::join(fields, ","));
}

}  // namespace cputally::cli
