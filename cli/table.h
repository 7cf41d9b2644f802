// Rows for a terminal, a spreadsheet or a program.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/cpu_time.h"

namespace cputally::cli {

// What standard output can show.
struct Display {
  size_t columns = 80;
  bool terminal = false;
  bool colour = false;   // a terminal, and neither NO_COLOR nor TERM=dumb
  bool unicode = false;  // the locale is UTF-8
};
Display display_of_stdout();

// The terminal columns that printable UTF-8 `text` takes.
size_t display_width(std::string_view text);

// `text` made printable, and cut to `columns` with a closing '~' if it is wider.
std::string fit(std::string_view text, size_t columns);

// The lengths of a stacked bar's parts, as fractions of the whole width.
struct Bar {
  double user = 0;
  double system = 0;
  double unsplit = 0;
};

// At most `columns` wide. The parts differ in shape as well as colour.
std::string draw_bar(const Bar& bar, size_t columns, const Display& display);
std::string bar_legend(const Display& display, bool with_unsplit);

struct Column {
  enum Kind {
    name,    // left-aligned, and cut when room is short
    word,    // left-aligned and never cut
    figure,  // right-aligned and never cut
  };
  std::string title;
  Kind kind = figure;
  int dispensable = 0;  // when room is short the highest goes first; 0 always stays
};

class Table {
 public:
  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // One raw cell a column. The bar ends the row, on a terminal only.
  void add(std::vector<std::string> cells, std::optional<Bar> bar = {});
  std::string render(const Display& display) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::optional<Bar> bar;
  };

  // One width a column, 0 for those left out.
  std::vector<size_t> widths_within(size_t room) const;

  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

// Seconds with every digit and no more: "1.5", "0.000000001", "12".
std::string exact_seconds(Nanos time);
std::string json_seconds(std::optional<Nanos> time);  // null for unknown
std::string csv_seconds(std::optional<Nanos> time);   // empty for unknown

// A JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(std::string_view text);

// A CSV field that no spreadsheet takes for a formula.
std::string csv_text(std::string_view text);
// Fields from csv_text or csv_seconds, as one line.
std::string csv_line(std::span<const std::string> fields);

}  // namespace cputally::cli
