#include <cstdio>
#include <exception>

#include "cli/command.h"
#include "cli/exit_status.h"

namespace cputally::cli {
namespace {

int complain(const Error& error) {
  std::fprintf(stderr, "cputally: %s\n", printable(error.message).c_str());
  return error.code == kUsageError ? kWrongUsage : kFailed;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Exact user and system CPU time for batch jobs.", "cputally");
  app.set_version_flag("--version", "cputally " CPUTALLY_VERSION);
  app.footer("Example:\n  cputally setup slurm --dry-run\n\nMore: cputally COMMAND --help");
  app.require_subcommand(0, 1);

  Common common;
  const auto add_common = [&](CLI::App& to) {
    to.add_option("--config", common.config, "Read FILE, not /etc/cputally/cputally.yaml")
        ->type_name("FILE");
  };
  add_common(app);

  // Declaring the options of commands that were not asked for would double the start-up time.
  const bool named = argc > 1 && Command::all().contains(argv[1]);
  std::map<const CLI::App*, Action> actions;
  for (const auto& [name, command] : Command::all()) {
    if (named && name != argv[1]) continue;
    CLI::App* subcommand = app.add_subcommand(name, command->summary);
    actions[subcommand] = command->declare(*subcommand);
    add_common(*subcommand);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& asked) {
    return app.exit(asked);
  } catch (const CLI::ParseError& wrong) {
    return complain(wrong_usage(wrong.what(), " (see --help)").value());
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kWrongUsage;
  }

  const Result<int> status = actions.at(app.get_subcommands().front())(common);
  if (!status) return complain(status.error());
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    return complain(fail_errno("cannot write the output").value());
  }
  return *status;
}

}  // namespace
}  // namespace cputally::cli

int main(int argc, char** argv) {
  try {
    return cputally::cli::dispatch(argc, argv);
  } catch (const std::exception& exception) {
    return cputally::cli::complain({exception.what()});
  }
}
