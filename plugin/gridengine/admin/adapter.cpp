#include "admin/adapter.h"

#include <unistd.h>

#include "core/config.h"
#include "plugin/gridengine/admin/setup.h"

namespace cputally::gridengine {
namespace {

using admin::Finding;
using admin::Verdict;

template <auto Planner>
Result<admin::Plan> plan_here(const admin::Context& context) {
  return Cell::find().and_then(Site::survey).and_then([&](const Site& site) {
    return Planner(site, context);
  });
}

Finding check_setup(const Site& site, const admin::Context& context) {
  const auto plan = plan_install(site, context);
  if (!plan) return {Verdict::failure, plan.error().message};
  if (plan->changes.empty()) {
    return {Verdict::ok, site.runs_jobs ? "Grid Engine starts this host's jobs through cputally"
                                        : "Grid Engine has cputally's complexes"};
  }
  const bool is_enabled = setting(site.host.local, "shepherd_cmd") == site.host.shepherd_stub();
  return {Verdict::failure,
          is_enabled || !site.runs_jobs
              ? "Grid Engine needs setup to " + plan->changes.front().description
              : "Grid Engine does not start this host's jobs through cputally",
          "cputally setup gridengine"};
}

// ACCT_RESERVED_USAGE alone, or with a value that Grid Engine reads as true.
bool bills_reserved_time(const HostSettings& host) {
  const std::string parameters =
      lower_case(setting(host.local, "execd_params")
                     .value_or(setting(host.global, "execd_params").value_or("")));
  constexpr std::string_view kName = "acct_reserved_usage";
  const size_t at = parameters.find(kName);
  if (at == std::string::npos) return false;
  const std::string_view value = std::string_view(parameters).substr(at + kName.size());
  return !value.starts_with('=') || value.starts_with("=1") || value.starts_with("=t");
}

std::vector<Finding> findings(const admin::Context& context) {
  const auto cell = Cell::find();
  if (!cell && cell.error().code == ENOENT) return {};
  const auto site = cell.and_then(Site::survey);
  if (!site) return {{Verdict::warning, "cannot check Grid Engine: " + site.error().message}};

  std::vector<Finding> found{check_setup(*site, context)};
  if (!site->runs_jobs) return found;
  if (found.front().verdict == Verdict::ok && !site->has_our_loads()) {
    found.push_back({Verdict::warning,
                     "the qmaster has no load from our sensor; it comes two load reports after "
                     "setup, or after the last job that is not measured"});
  }
  if (const std::string program = task_program(context); ::access(program.c_str(), X_OK) != 0) {
    found.push_back({Verdict::failure, fail_errno("cannot run ", program).value().message +
                                           "; install cputally's Grid Engine files"});
  }
  if (const auto config = load_config(context.config); config && !config->correct_totals) {
    found.push_back({Verdict::warning, "correct_totals is off, so qacct keeps its own figures"});
  }
  if (bills_reserved_time(site->host)) {
    found.push_back({Verdict::warning,
                     "with ACCT_RESERVED_USAGE, cpu in qacct is wall time; ru_utime and ru_stime "
                     "are still exact"});
  }
  return found;
}

const admin::Registration kGridEngine({.name = "gridengine",
                                       .install = plan_here<plan_install>,
                                       .remove = plan_here<plan_removal>,
                                       .print = bare_lines,
                                       .check = findings});

}  // namespace
}  // namespace cputally::gridengine
