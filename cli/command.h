// How a subcommand joins the program. Each has a folder here whose arguments.cpp, the only file in
// it that sees CLI11, defines one `const Command`.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/result.h"

namespace cputally::cli {

// Options that every subcommand takes.
struct Common {
  std::optional<std::string> config;  // --config FILE
};

// Does a subcommand's work once its arguments are parsed. The value is the exit status; an error
// is printed and exits with 1, or with 2 if it came from `wrong_usage`.
using Action = std::function<Result<int>(const Common&)>;

struct Command {
  // Adds the options and a footer with an example to `app`.
  using Declare = Action (*)(CLI::App& app);

  Command(const char* name, const char* summary_line, Declare declare_options)
      : summary(summary_line), declare(declare_options) {
    all().emplace(name, this);
  }

  static std::map<std::string, const Command*>& all() {
    static std::map<std::string, const Command*> commands;
    return commands;
  }

  const char* summary;
  Declare declare;
};

}  // namespace cputally::cli
