#include <unistd.h>

#include "admin/program.h"
#include "core/file.h"
#include "plugin/pbs/admin/setup.h"
#include "plugin/pbs/admin/stock_hook.h"
#include "plugin/pbs/admin/wanted.h"

namespace cputally::pbs {
namespace {

using admin::Finding;
using admin::Verdict;

constexpr const char* kSetUp = "cputally setup pbs";
constexpr size_t kHookFileLimit = size_t{1} << 20;

Finding check_server(const admin::Context& context) {
  const auto plan = plan_install(context);
  if (!plan) return {Verdict::failure, plan.error().message};
  const auto& changes = plan->changes;
  if (changes.empty()) return {Verdict::ok, "the PBS server has cputally's hooks and resources"};
  return {Verdict::failure,
          concat("the PBS server needs setup to ", changes.front().description,
                 changes.size() > 1 ? concat(", and ", changes.size() - 1, " more") : ""),
          kSetUp};
}

// A control file leaves out what has its default value.
bool mom_runs(const Site& site, std::string_view hook) {
  const auto control = read_assignments(concat(site.mom_priv, "/hooks/", hook, ".HK"));
  return control && value_of(*control, "enabled") != "false";
}

Finding check_launch(const Site& site) {
  if (mom_runs(site, kLaunchHook)) return {Verdict::ok, "this MoM runs cputally's hooks"};
  if (!mom_runs(site, kStockHook)) {
    return {Verdict::failure, "no hook puts this MoM's jobs in a cgroup", kSetUp};
  }
  const std::string type(trim(read_file(site.mom_priv + "/vntype", 4096).value_or("")));
  const Attributes stock{{"enabled", "true"},
                         {"event", "execjob_begin,execjob_launch,execjob_attach"}};
  const auto config =
      read_file(concat(site.mom_priv, "/hooks/", kStockHook, ".CF"), kHookFileLimit);
  if (covers_every_host(stock, config.value_or(""),
                        {{"", {{"resources_available.vntype", type}}}})) {
    return {Verdict::ok, "this MoM runs cputally's hook beside pbs_cgroups"};
  }
  const std::string declare = concat("set node NODE resources_available.vntype=", type);
  return {Verdict::failure, "pbs_cgroups may leave this host out, and cputally_launch is not there",
          type.empty() ? kSetUp : concat("qmgr -c ", admin::shell_quoted(declare), " && ", kSetUp)};
}

void check_mom(const Site& site, std::vector<Finding>& found) {
  const std::string hooks = site.mom_priv + "/hooks/";
  if (!mom_runs(site, kMainHook)) {
    found.push_back(
        {Verdict::failure,
         concat("this MoM has no cputally hook; it comes from the server, ", site.server), kSetUp});
    return;
  }
  found.push_back(check_launch(site));

  const std::string defined = "\n" + read_file(hooks + "resourcedef", kHookFileLimit).value_or("");
  for (const auto& [name, type] : kResources) {
    if (defined.find(concat('\n', name, " type=", type)) != std::string::npos) continue;
    found.push_back(
        {Verdict::failure, concat("this MoM does not know the resource ", name), kSetUp});
  }

  const std::string meter =
      meter_of(read_file(concat(hooks, kMainHook, ".PY"), kHookFileLimit).value_or(""));
  if (const auto runs = admin::output_of({{meter, "--help"}})) {
    found.push_back({Verdict::ok, concat("the hook can run ", meter)});
  } else {
    found.push_back(
        {Verdict::failure,
         concat(runs.error().message,
                ": install cputally's PBS files here, under the same prefix as on the server")});
  }

  if (const auto config = load_config(concat(hooks, kMainHook, ".CF")); !config) {
    found.push_back({Verdict::failure, config.error().message, kSetUp});
  }
}

}  // namespace

std::vector<Finding> findings(const admin::Context& context) {
  const auto site = find_site();
  if (!site && site.error().code == ENOENT) return {};
  if (!site) return {{Verdict::failure, site.error().message}};
  if (!site->runs_server && !site->runs_mom) return {};
  if (::geteuid() != 0) {
    return {{Verdict::warning, "PBS shows its hooks only to root", "sudo cputally doctor"}};
  }
  std::vector<Finding> found;
  if (site->runs_server) found.push_back(check_server(context));
  if (site->runs_mom) check_mom(*site, found);
  return found;
}

}  // namespace cputally::pbs
