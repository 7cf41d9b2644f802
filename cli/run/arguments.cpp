#include <memory>

#include "cli/command.h"
#include "cli/run/run.h"

namespace cputally::cli {
namespace {

Action declare_run(CLI::App& app) {
  auto options = std::make_shared<RunOptions>();
  // CLI11 takes [a,b] apart in an open-ended list, but not in one that is short of its length.
  constexpr int kEndless = 1 << 28;
  const CLI::Option* words = app.add_option("command", "The program to run, and its arguments")
                                 ->expected(kEndless)
                                 ->allow_extra_args(false)
                                 ->take_all()
                                 ->option_text(" ");
  app.positionals_at_end();
  app.add_option("--format", options->format, "table, csv or json")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"table", "csv", "json"}).description(""));
  app.add_option("-o,--output", options->output, "Report to FILE, not to standard error")
      ->type_name("FILE");
  struct Usage : CLI::Formatter {
    std::string make_option_usage(const CLI::Option* /*option*/) const override {
      return "-- COMMAND...";
    }
  };
  app.formatter(std::make_shared<Usage>());
  app.footer(
      "Exits as the command does.\n\n"
      "Example:\n  cputally run --format json --output cpu.json -- make -j8");
  return [options, words](const Common& common) {
    options->config = common.config;
    options->command = words->results();
    return run_command(*options);
  };
}

const Command kRun("run", "Run a command and count all the CPU time it uses", declare_run);

}  // namespace
}  // namespace cputally::cli
