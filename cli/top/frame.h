// One picture of `top`, as lines of styled text for a screen or a pipe.
#pragma once

#include <span>

#include "cli/table.h"
#include "cli/top/activity.h"
#include "node/load_watch.h"

namespace cputally::cli {

enum class Ink { plain, strong, faint, heading, user, system, idle, over, kernel };

struct Span {
  std::string text;  // printable
  Ink ink = Ink::plain;
};
using FrameLine = std::vector<Span>;

struct NodeFacts {
  std::string name;
  std::optional<uint32_t> cores;
  std::string clock;
};

// The node, its jobs' load and its other load. `jobs` are those that the view lets through.
std::vector<FrameLine> summary_lines(const NodeFacts& node, const NodeLoad& load,
                                     const std::vector<TopRow>& jobs, const TopView& view,
                                     const Display& display);

// The heading, and a line for each of `rows`.
std::vector<FrameLine> table_lines(std::span<const TopRow> rows, const TopView& view,
                                   const Display& display);

}  // namespace cputally::cli
