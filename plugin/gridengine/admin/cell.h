// The Grid Engine installation that this host belongs to, and qconf.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/result.h"

namespace cputally::gridengine {

// A configuration as qconf prints it: a name and its value on each line.
using Settings = std::map<std::string, std::string>;

Settings parse_settings(std::string_view text);
std::string settings_text(const Settings& settings);
std::optional<std::string> setting(const Settings& settings, const std::string& name);

struct Cell {
  std::string root;
  std::string name;
  std::string arch;
  std::string host;  // Grid Engine's name for this one
  Settings bootstrap;

  // By SGE_ROOT and SGE_CELL, else where Debian puts it. ENOENT if there is none.
  static Result<Cell> find();

  std::string common() const { return concat(root, '/', name, "/common"); }

  // The program that sge_execd runs when shepherd_cmd is not set.
  Result<std::string> stock_shepherd() const;

  Result<std::string> qconf(std::vector<std::string> arguments) const;
  // What one of the options that list names prints.
  Result<std::vector<std::string>> list(const std::string& option) const;
  // Runs `qconf OPTION FILE` on a temporary file of that name.
  Status load(const std::string& option, const std::string& file, std::string_view text) const;
};

}  // namespace cputally::gridengine
