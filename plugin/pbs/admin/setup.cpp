#include "plugin/pbs/admin/setup.h"

#include "plugin/pbs/admin/stock_hook.h"
#include "plugin/pbs/admin/wanted.h"

namespace cputally::pbs {
namespace {

Result<Server> reach_server() {
  const auto site = find_site();
  if (!site) return fail(site.error().message, ": run this on the PBS server's host");
  return Server(*site);
}

Result<Present> survey(const Server& server, const Listing& hooks) {
  const auto resources = server.list("resource");
  if (!resources) return pass(resources);
  Present present{.resources = *resources};
  for (const char* name : {kMainHook, kLaunchHook}) {
    if (!hooks.contains(name)) continue;
    const auto script = server.content(name, Content::script);
    if (!script) return pass(script);
    const auto config = server.content(name, Content::config);
    if (!config) return pass(config);
    present.hooks[name] = {hooks.at(name), *script, *config};
  }
  return present;
}

bool stock_hook_suffices(const Server& server, const Listing& hooks) {
  const auto stock = hooks.find(kStockHook);
  if (stock == hooks.end() || value_of(stock->second, "enabled") != "true") return false;
  const auto config = server.content(kStockHook, Content::config);
  const auto nodes = server.list("node @default");
  return config && nodes && covers_every_host(stock->second, *config, *nodes);
}

void add_change(admin::Plan& plan, const Server& server, const Step& step) {
  plan.changes.push_back({step.description, [server, directives = step.directives] {
                            return server.order(directives);
                          }});
}

std::vector<std::string> install_notes(const Present& present, const Wanted& wanted,
                                       bool changing) {
  std::vector<std::string> notes{
      "This belongs on the PBS server's host, which hands the hooks to every MoM within seconds. A "
      "compute node needs only the installed files."};
  if (wanted.config.correct_totals) {
    notes.emplace_back(
        "The corrected cput feeds PBS fair share, and whatever else bills by cput. Set "
        "correct_totals: no to leave it alone.");
  }
  notes.emplace_back(wanted.launch_hook
                         ? "Run this again after changing cputally's configuration."
                         : "The hook pbs_cgroups covers every host, so its cgroups are read. Run "
                           "this again after changing that hook or cputally's configuration.");
  if (const auto old = present.hooks.find(kMainHook); old != present.hooks.end()) {
    const auto freq = parse_number<long>(value_of(old->second.attributes, "freq"));
    if (changing && freq > wanted.config.interval.count() && wanted.config.interval.count() > 0) {
      notes.emplace_back("The shorter interval starts after each MoM's next sample.");
    }
  } else if (wanted.launch_hook) {
    notes.emplace_back("Jobs that are already running keep PBS's own figures.");
    notes.emplace_back(
        "MoM cannot start a job with pvmem under about 100mb, or file under a few kb, once any "
        "launch hook is enabled.");
  }
  return notes;
}

// The server refuses to delete a resource that a job holds, and drops the whole final update of a
// running job whose MoM still has a value for a deleted one.
Result<bool> jobs_may_hold_resources(const Server& server) {
  const auto started = server.ask({"qselect", "-s", "BERSU"});
  if (!started) return pass(started);
  if (!trim(*started).empty()) return true;
  auto jobs = server.ask({"qstat", "-xtf"});
  if (!jobs) jobs = server.ask({"qstat", "-tf"});  // job history is off
  if (!jobs) return true;
  for (const auto& resource : kResources) {
    if (jobs->find(concat('.', resource.name, " = ")) != std::string::npos) return true;
  }
  return false;
}

const admin::Registration kPbsAdapter({.name = "pbs",
                                       .install = plan_install,
                                       .remove = plan_removal,
                                       .print = qmgr_input,
                                       .check = findings});

}  // namespace

Result<admin::Plan> plan_install(const admin::Context& context) {
  auto wanted = wanted_for(context);
  if (!wanted) return pass(wanted);
  const auto server = reach_server();
  if (!server) return pass(server);
  const auto hooks = server->list("hook");
  if (!hooks) return pass(hooks);
  const auto present = survey(*server, *hooks);
  if (!present) return pass(present);
  wanted->launch_hook = !stock_hook_suffices(*server, *hooks);
  const auto steps = steps_between(*present, *wanted);
  if (!steps) return pass(steps);

  admin::Plan plan{.notes = install_notes(*present, *wanted, !steps->empty())};
  for (const Step& step : *steps) add_change(plan, *server, step);
  return plan;
}

Result<admin::Plan> plan_removal(const admin::Context& /*context*/) {
  const auto server = reach_server();
  if (!server) return pass(server);
  const auto hooks = server->list("hook");
  if (!hooks) return pass(hooks);
  const auto resources = server->list("resource");
  if (!resources) return pass(resources);

  admin::Plan plan;
  for (const char* name : {kLaunchHook, kMainHook}) {
    if (!hooks->contains(name)) continue;
    add_change(plan, *server,
               {concat("delete the hook ", name), concat("delete hook ", name, '\n')});
  }
  if (!plan.changes.empty()) {
    plan.notes.emplace_back(
        "Running jobs go on, and end with PBS's own cput and no cput_nodes. Their empty cgroups "
        "and their files in /run/cputally stay until the node reboots.");
  }

  std::vector<std::string> ours;
  for (const auto& [name, type] : kResources) {
    const auto found = resources->find(name);
    if (found != resources->end() && value_of(found->second, "type") == type)
      ours.emplace_back(name);
  }
  if (ours.empty()) return plan;
  const auto held = jobs_may_hold_resources(*server);
  if (!held) return pass(held);
  std::string names;
  for (const std::string& name : ours) {
    names += concat(names.empty() ? "" : ",", name);
    if (*held) continue;
    add_change(plan, *server,
               {"delete the resource " + name, concat("delete resource ", name, '\n')});
  }
  if (*held) {
    plan.notes.push_back(
        concat("The resources must wait until today's jobs have ended and left the job history; "
               "they do no harm. Then run: qmgr -c 'delete resource ",
               names, "'"));
  }
  return plan;
}

Result<std::string> qmgr_input(const admin::Context& context) {
  const auto wanted = wanted_for(context);
  if (!wanted) return pass(wanted);
  const auto steps = steps_between({}, *wanted);
  if (!steps) return pass(steps);
  std::string input;
  for (const Step& step : *steps) input += step.directives;
  return input;
}

}  // namespace cputally::pbs
