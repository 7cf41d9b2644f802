#include <memory>

#include "cli/command.h"
#include "cli/report/report.h"

namespace cputally::cli {
namespace {

// Takes "a,b" or the option again, and leaves the files that follow it alone.
CLI::Option* add_report_list(CLI::App& app, const std::string& name, std::vector<std::string>& list,
                             const std::string& help) {
  return app.add_option(name, list, help)->delimiter(',')->allow_extra_args(false);
}

Action declare_report(CLI::App& app) {
  auto options = std::make_shared<ReportOptions>();
  app.add_option("files", options->files, "Files, folders, or - for standard input")->type_name("");

  app.option_defaults()->group("Input");
  app.add_flag("--local", options->local, "Read the local scheduler, even in a pipe");
  app.add_option("--input", options->input, "pbs, torque, slurm, htcondor, gridengine, journal")
      ->type_name("FORMAT");
  app.add_option("--fields", options->fields, "Columns of sacct output that has no header")
      ->type_name("LIST");
  app.add_option("--delimiter", options->delimiter, "Its delimiter, if that is not |")
      ->type_name("TEXT");

  app.option_defaults()->group("Selection");
  app.add_option("--since", options->since, "Runs that ended at or after DATE")->type_name("DATE");
  app.add_option("--until", options->until, "Runs that ended before DATE")->type_name("DATE");
  options->filters.reserve(kReportKeys.size());
  for (const std::string key : kReportKeys) {
    auto& values = options->filters.emplace_back(key, std::vector<std::string>{}).second;
    add_report_list(app, "--" + key, values, "Only these " + key + "s")->type_name("LIST");
  }

  app.option_defaults()->group("Output");
  add_report_list(app, "--by", options->by, "Any of the eight keys above (default: user)")
      ->type_name("LIST");
  app.add_option("--sort", options->sort,
                 "total, user, system, unsplit, jobs, system-share,\ncore-hours, efficiency or key")
      ->type_name("COLUMN");
  app.add_flag("--reverse", options->reverse, "Sort the other way");
  app.add_option("--top", options->top, "Only the first N rows")
      ->type_name("N")
      ->check(CLI::Range(1, 2'000'000'000).description(""));
  app.add_flag("--findings", options->findings, "What is worth acting on, largest waste first");
  app.add_option("--format", options->format, "table, csv, json or html")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"table", "csv", "json", "html"}).description(""));
  app.option_defaults()->group("Options");

  app.footer(
      "With no file it reads a pipe, or else the local scheduler's records.\n"
      "DATE is local time: 2026, 2026-03, 2026-03-31, 2026-03-31T09:30, today or 30d.\n\n"
      "Examples:\n"
      "  cputally report --since 2026-01-01 --by group\n"
      "  cputally report --by job --user alice --top 10 accounting.gz\n"
      "  cputally report --group physics --findings --format html > physics.html");
  return [options](const Common& /*common*/) { return run_report(*options); };
}

const Command kReport("report", "Total the CPU time in accounting records", declare_report);

}  // namespace
}  // namespace cputally::cli
