#include "cli/setup/setup.h"

#include <cstdio>

#include "admin/adapter.h"
#include "cli/exit_status.h"

namespace cputally::cli {

std::string scheduler_names() {
  std::string names;
  for (const auto& [name, adapter] : admin::adapters()) {
    names += concat(names.empty() ? "" : ", ", name);
  }
  return names;
}

Result<int> setup(const SetupOptions& options) {
  const auto found = admin::adapters().find(lower_case(options.scheduler));
  if (found == admin::adapters().end()) {
    return wrong_usage("unknown scheduler \"", options.scheduler, "\": choose from ",
                       scheduler_names());
  }
  const admin::Adapter& adapter = found->second;
  const auto installed = admin::this_installation();
  if (!installed) return pass(installed);
  const admin::Context context{*installed, options.config};

  if (options.print) {
    const auto lines = adapter.print(context);
    if (!lines) return pass(lines);
    std::fputs(lines->c_str(), stdout);
    return kDone;
  }

  const auto plan = options.remove ? adapter.remove(context) : adapter.install(context);
  if (!plan) return pass(plan);
  const auto mode = options.dry_run ? admin::Mode::dry_run : admin::Mode::apply;
  const Status done = admin::carry_out(*plan, mode, [](const std::string& line) {
    std::puts(line.c_str());
    std::fflush(stdout);
  });
  if (!done) return pass(done);
  return kDone;
}

}  // namespace cputally::cli
