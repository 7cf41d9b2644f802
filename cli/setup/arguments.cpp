#include <memory>

#include "cli/command.h"
#include "cli/setup/setup.h"

namespace cputally::cli {
namespace {

Action declare_setup(CLI::App& app) {
  auto options = std::make_shared<SetupOptions>();
  app.add_option("scheduler", options->scheduler, scheduler_names())->required()->type_name("");
  auto* dry_run = app.add_flag("--dry-run", options->dry_run, "List the changes and make none");
  auto* remove = app.add_flag("--remove", options->remove, "Undo the changes; jobs may be running");
  app.add_flag("--print", options->print, "Print bare lines for configuration management")
      ->excludes(dry_run, remove);
  app.footer("Example:\n  cputally setup pbs --dry-run");
  return [options](const Common& common) {
    options->config = common.config;
    return setup(*options);
  };
}

const Command kSetup("setup", "Switch cputally on or off in a scheduler", declare_setup);

}  // namespace
}  // namespace cputally::cli
