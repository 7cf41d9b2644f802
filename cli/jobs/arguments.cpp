#include <memory>

#include "cli/jobs/jobs.h"
#include "cli/jobs/options.h"

namespace cputally::cli {
namespace {

Action declare_jobs(CLI::App& app) {
  auto options = std::make_shared<JobsOptions>();
  app.add_option("job", options->ids, "Only these jobs")->type_name("");
  app.add_flag("--steps", options->steps, "Show each job's steps too");
  add_selection(app, options->selection);
  add_format(app, options->format);
  app.footer("Example:\n  cputally jobs --steps 4217");
  return [options](const Common&) { return list_jobs(*options); };
}

const Command kJobs("jobs", "Show what the jobs on this node have used so far", declare_jobs);

}  // namespace
}  // namespace cputally::cli
