#include <memory>

#include "cli/jobs/options.h"
#include "cli/top/top.h"

namespace cputally::cli {
namespace {

Action declare_top(CLI::App& app) {
  auto options = std::make_shared<TopOptions>();
  app.add_option("-d,--delay", options->delay_seconds, "Between frames; 2 or more unless told")
      ->type_name("SECONDS");
  app.add_option("-n,--iterations", options->frames, "End after N frames")->type_name("N");
  app.add_flag("-b,--batch", options->batch, "Print plain frames, as into a pipe");
  app.add_option("-s,--sort", options->sort, "use, system, total, cores, job or user")
      ->type_name("KEY");
  app.add_option("-g,--group", options->group, "One row for each user or queue")->type_name("KEY");
  add_selection(app, options->selection);
  app.footer(
      "Keys: q quit, s sort, r reverse, g group, u user; arrows and page keys scroll\n\n"
      "Example:\n  cputally top --group user");
  return [options](const Common&) { return run_top(*options); };
}

const Command kTop("top", "Watch the jobs on this node", declare_top);

}  // namespace
}  // namespace cputally::cli
