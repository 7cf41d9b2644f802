#include "plugin/gridengine/admin/setup.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "admin/program.h"
#include "admin/site_file.h"
#include "core/file.h"
#include "plugin/gridengine/admin/complexes.h"

namespace cputally::gridengine {
namespace {

using admin::Plan;
using admin::shell_quoted;

std::string template_path(const admin::Context& context, std::string_view name) {
  return concat(context.installed.data_dir, "/gridengine/", name, ".sh");
}

// The installed script, with a value in each of its empty assignments that `values` names.
Status plan_stub(Plan& plan, const admin::Context& context, const std::string& path,
                 const Settings& values) {
  const auto text = read_file(template_path(context, path.substr(path.rfind('/') + 1)), 1 << 16);
  if (!text) return fail(text.error().message, "; install cputally's Grid Engine files");
  std::string stub;
  for (std::string_view rest = *text; !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    const std::string name(line.substr(0, line.find('=')));
    const auto value = setting(values, name);
    stub += value ? concat(name, '=', *value, '\n') : concat(line, '\n');
  }
  return admin::plan_content(plan, path, stub, 0755);
}

// With no program among the values, the stub only runs the shepherd.
Status plan_shepherd_stub(Plan& plan, const Site& site, const admin::Context& context,
                          Settings values) {
  const auto theirs = site.host.site_shepherd();
  const auto shepherd = theirs ? *theirs : site.cell.stock_shepherd();
  if (!shepherd) return pass(shepherd);
  values["shepherd"] = concat('(', shell_quoted(*shepherd), theirs ? ")" : " -bg)");
  return plan_stub(plan, context, site.host.shepherd_stub(), values);
}

// sge_execd notices that a configuration has changed, but not that one has come or gone. Loading
// the global one as it is makes it fetch both.
Status wake_daemons(const Cell& cell) {
  return cell.qconf({"-sconf", "global"}).and_then([&](const std::string& text) {
    return cell.load("-Mconf", "global", text);
  });
}

void plan_host_settings(Plan& plan, const Site& site, const Settings& wanted) {
  std::string description;
  for (const char* name : {"shepherd_cmd", "load_sensor"}) {
    const auto value = setting(wanted, name);
    if (value == setting(site.host.local, name)) continue;
    description += description.empty() ? "" : " and ";
    description += value ? concat("set ", name, " to ", *value) : concat("unset ", name);
  }
  if (description.empty()) return;
  const auto apply = [cell = site.cell, exists = site.has_own_settings, wanted]() -> Status {
    if (wanted.empty()) {
      return cell.qconf({"-dconf", cell.host}).and_then([&](auto&&) { return wake_daemons(cell); });
    }
    if (exists) return cell.load("-Mconf", cell.host, settings_text(wanted));
    return cell.load("-Aconf", cell.host, settings_text(wanted)).and_then([&] {
      return wake_daemons(cell);
    });
  };
  plan.changes.push_back({concat(description, " for ", site.cell.host), apply});
}

// qconf replaces the whole list, so it is read again at the last moment.
Status edit_complexes(const Cell& cell, const std::function<void(Settings&)>& edit) {
  const auto text = cell.qconf({"-sc"});
  if (!text) return pass(text);
  Settings complexes = parse_settings(*text);
  edit(complexes);
  return cell.load("-Mc", "complexes", settings_text(complexes));
}

void plan_complexes(Plan& plan, const Site& site) {
  std::string missing;
  for (const std::string& name : all_complexes(site.queues)) {
    if (!site.complexes.contains(name)) missing += complex_definition(name);
  }
  if (missing.empty()) return;
  plan.changes.push_back(
      {concat("define ", std::ranges::count(missing, '\n'), " complexes, ", kComplexPrefix, '*'),
       [cell = site.cell, missing] {
         return edit_complexes(cell, [&](Settings& all) { all.merge(parse_settings(missing)); });
       }});
}

bool is_our_complex(const Settings::value_type& entry) {
  return entry.first.starts_with(kComplexPrefix);
}

// Where the site's configuration depends on one of our load values.
Result<std::optional<std::string>> find_use_of_loads(const Site& site) {
  std::vector<std::vector<std::string>> questions{{"-ssconf"}};
  for (const std::string& queue : site.queues) questions.push_back({"-sq", queue});
  for (const auto& question : questions) {
    const auto answer = site.cell.qconf(question);
    if (!answer) return pass(answer);
    const Settings settings = parse_settings(*answer);
    for (const char* name : {"load_thresholds", "suspend_thresholds", "complex_values",
                             "load_formula", "job_load_adjustments"}) {
      if (setting(settings, name).value_or("").find(kComplexPrefix) == std::string::npos) continue;
      return concat(name, " of ", question.size() > 1 ? question[1] : "the scheduler");
    }
  }
  return std::nullopt;
}

Result<bool> is_set_up_elsewhere(const Site& site) {
  for (const std::string& host : site.other_configured_hosts) {
    const auto text = site.cell.qconf({"-sconf", host});
    if (!text) return pass(text);
    if (text->find("/common/cputally/") != std::string::npos) return true;
  }
  return false;
}

Status plan_complex_removal(Plan& plan, const Site& site) {
  if (std::ranges::none_of(site.complexes, is_our_complex)) return {};
  const auto elsewhere = is_set_up_elsewhere(site);
  if (!elsewhere) return pass(elsewhere);
  if (*elsewhere) {
    plan.notes.emplace_back("The complexes stay until this has run on every execution host.");
    return {};
  }
  // The qmaster keeps a complex for as long as a host has a value for it.
  if (site.has_our_loads()) {
    plan.notes.emplace_back(
        "The complexes can go once the sensor has stopped: run this again after two load reports.");
    return {};
  }
  plan.changes.push_back({concat("delete the complexes ", kComplexPrefix, '*'), [cell = site.cell] {
                            return edit_complexes(
                                cell, [](Settings& all) { std::erase_if(all, is_our_complex); });
                          }});
  return {};
}

Status plan_host_install(Plan& plan, const Site& site, const admin::Context& context) {
  const std::string security =
      lower_case(setting(site.cell.bootstrap, "security_mode").value_or(""));
  if (!site.host.site_shepherd() && (security == "afs" || security == "dce")) {
    return fail("with security_mode ", security, ", setting shepherd_cmd would leave jobs without ",
                "credentials; set it to a script of your own that gets them, and run this again");
  }
  if (site.host.folder.find_first_of(" \t,'\"$\\;&|<>()*?") != std::string::npos) {
    return fail("Grid Engine cannot start a load sensor at such a path: ", site.host.folder);
  }
  std::string queues;
  for (const std::string& queue : site.queues) queues += concat(queues.empty() ? "" : " ", queue);
  const std::string config = context.config ? std::filesystem::absolute(*context.config) : "";

  return plan_shepherd_stub(
             plan, site, context,
             {{"program", shell_quoted(task_program(context))}, {"config", shell_quoted(config)}})
      .and_then([&] {
        return plan_stub(plan, context, site.host.sensor_stub(),
                         {{"program", shell_quoted(context.installed.command)},
                          {"queues", shell_quoted(queues)}});
      })
      .and_then([&] {
        return admin::plan_content(plan, site.memory_file(),
                                   "# For `cputally setup gridengine --remove`.\n" +
                                       settings_text(site.host.to_remember()),
                                   0644);
      })
      .map([&] { plan_host_settings(plan, site, site.host.with_us()); });
}

}  // namespace

std::string task_program(const admin::Context& context) {
  return context.installed.libexec_dir + "/cputally-gridengine";
}

Result<Plan> plan_install(const Site& site, const admin::Context& context) {
  Plan plan;
  plan_complexes(plan, site);
  if (!site.runs_jobs) {
    plan.notes.push_back(concat(site.cell.host, " runs no jobs. Run this on each execution host."));
    return plan;
  }
  if (const Status planned = plan_host_install(plan, site, context); !planned) return pass(planned);
  plan.notes.emplace_back(
      "This is for this host alone: run it on each execution host, and again when you add a queue "
      "or change the global shepherd_cmd or load_sensor.");
  if (!plan.changes.empty()) {
    plan.notes.emplace_back(
        "It applies to jobs that start after the next load report. The corrected cpu feeds the "
        "share tree; \"correct_totals: no\" keeps our figures to the journal.");
  }
  return plan;
}

Result<Plan> plan_removal(const Site& site, const admin::Context& context) {
  const auto use = find_use_of_loads(site);
  if (!use) return pass(use);

  Plan plan;
  Settings wanted = site.host.without_us();
  if (wanted != site.host.local) {
    // The daemon learns of the change only at its next load report, and needs the stub until then.
    if (setting(site.host.local, "shepherd_cmd") == site.host.shepherd_stub()) {
      if (const Status off = plan_shepherd_stub(plan, site, context, {}); !off) return pass(off);
    }
    const auto sensors = setting(site.host.local, "load_sensor");
    if (*use && sensors) wanted["load_sensor"] = *sensors;
    plan_host_settings(plan, site, wanted);
  }
  if (*use) {
    plan.notes.push_back(concat("The sensor and the complexes stay, because the ", **use,
                                " needs them, and would close queues without. Change it, and run "
                                "this again."));
    return plan;
  }
  if (const Status planned = plan_complex_removal(plan, site); !planned) return pass(planned);
  if (::access(site.host.folder.c_str(), F_OK) == 0) {
    plan.notes.push_back(concat("Running jobs are still measured. sge_execd uses ",
                                site.host.folder,
                                " until its next load report; you may delete it after that."));
  }
  return plan;
}

Result<std::string> bare_lines(const admin::Context& context) {
  const std::string folder = "SGE_ROOT/SGE_CELL/common/cputally/HOST";
  std::string text = "# Complexes (qconf -Mc), with QUEUE standing for each queue\n";
  for (const std::string& name : all_complexes({"QUEUE"})) text += complex_definition(name);
  return concat(text, "# ", folder, "/shepherd: a copy of ", template_path(context, "shepherd"),
                ", mode 755, with\nprogram=", shell_quoted(task_program(context)),
                "\nshepherd=(SGE_ROOT/bin/ARCH/sge_shepherd -bg)\n# ", folder,
                "/sensor: a copy of ", template_path(context, "sensor"),
                ", mode 755, with\nprogram=", shell_quoted(context.installed.command),
                "\nqueues='QUEUE...'\n# The host's configuration (qconf -Mconf), once both exist\n",
                "shepherd_cmd ", folder, "/shepherd\nload_sensor ", folder, "/sensor\n");
}

}  // namespace cputally::gridengine
