#include "plugin/pbs/admin/wanted.h"

#include "core/file.h"

namespace cputally::pbs {
namespace {

constexpr std::string_view kMeterLine = "\nMETER = \"";

std::string python_escaped(std::string_view path) {
  std::string text;
  for (const char letter : path) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text;
}

// An alarm kills the job at launch, and loses the final figures at the end. The hook keeps its own,
// much shorter, deadlines, and the epilogue's alarm outlasts any $prologalarm.
Attributes hook_attributes(std::string_view hook, const Config& config) {
  Attributes attributes{{"user", "pbsadmin"}, {"fail_action", "none"}};
  if (hook == kLaunchHook) {
    attributes.insert(
        {{"event", "execjob_launch,execjob_attach"}, {"order", "1000"}, {"alarm", "120"}});
    return attributes;
  }
  attributes.insert({{"event", "execjob_epilogue"}, {"order", "1"}, {"alarm", "86400"}});
  if (config.interval.count() > 0) {
    attributes["event"] += ",exechost_periodic";
    attributes["freq"] = concat(config.interval.count());
  }
  return attributes;
}

Status add_resource_steps(std::vector<Step>& steps, const Listing& present) {
  for (const auto& [name, type] : kResources) {
    const auto found = present.find(name);
    if (found == present.end()) {
      steps.push_back({concat("create the resource ", name, " (", type, ", read-only)"),
                       concat("create resource ", name, " type=", type, ",flag=r\n")});
    } else if (const std::string has = value_of(found->second, "type"); has != type) {
      return fail("the resource ", name, " exists with type ", has, ", not ", type,
                  ": retire what uses it, then run qmgr -c 'delete resource ", name, "'");
    } else if (value_of(found->second, "flag").find_first_of("ri") == std::string::npos) {
      steps.push_back({concat("make the resource ", name, " read-only"),
                       concat("set resource ", name, " flag=r\n")});
    }
  }
  return {};
}

// A new hook is enabled only once it is whole.
void add_hook_steps(std::vector<Step>& steps, const std::string& name, const Present& present,
                    const Wanted& wanted) {
  const auto found = present.hooks.find(name);
  const Hook now = found != present.hooks.end() ? found->second : Hook{};
  std::string settings, summary;
  for (const auto& [attribute, value] : hook_attributes(name, wanted.config)) {
    if (value_of(now.attributes, attribute) == value) continue;
    settings += concat("set hook ", name, ' ', attribute, "=\"", value, "\"\n");
    summary += concat(summary.empty() ? "" : " ", attribute, '=', value);
  }
  if (found == present.hooks.end()) {
    steps.push_back({concat("create the hook ", name),
                     concat("create hook ", name, " enabled=false\n", settings)});
  } else if (!settings.empty()) {
    steps.push_back({concat("set ", summary, " in the hook ", name), settings});
  }
  if (now.config != wanted.config_text) {
    steps.push_back({concat("import ", wanted.config_origin, " into the hook ", name),
                     import_directive(name, Content::config, wanted.config_text)});
  }
  if (now.script != wanted.script) {
    steps.push_back({concat("import this release's script into the hook ", name),
                     import_directive(name, Content::script, wanted.script)});
  }
  if (value_of(now.attributes, "enabled") != "true") {
    steps.push_back(
        {concat("enable the hook ", name), concat("set hook ", name, " enabled=true\n")});
  }
}

}  // namespace

Result<Wanted> wanted_for(const admin::Context& context) {
  constexpr std::string_view kPlaceholder = "@METER@";
  const std::string path = context.installed.data_dir + "/pbs/hook.py";
  auto script = read_file(path, size_t{1} << 20);
  if (!script) return fail(script.error().message, ": install cputally's PBS files on this host");
  const size_t at = script->find(kPlaceholder);
  if (at == std::string::npos) return fail(path, " is damaged: install it again");
  script->replace(at, kPlaceholder.size(),
                  python_escaped(context.installed.libexec_dir + "/pbs-meter"));

  Wanted wanted{.script = *script, .config_origin = context.config.value_or(kConfigPath)};
  const auto text = read_file(wanted.config_origin, kConfigLimit);
  if (!text && (context.config || text.error().code != ENOENT)) return pass(text);
  if (text && !text->empty()) {
    wanted.config_text = *text;
  } else {
    // Without an imported file, each node's own would be in force.
    wanted.config_text = "# cputally's defaults\n";
    wanted.config_origin = "the default configuration";
  }
  const auto config = parse_config(wanted.config_text, wanted.config_origin);
  if (!config) return pass(config);
  wanted.config = *config;
  return wanted;
}

std::string meter_of(std::string_view script) {
  const size_t at = script.find(kMeterLine);
  if (at == std::string_view::npos) return "";
  script.remove_prefix(at + kMeterLine.size());
  return std::string(take_until(script, '"'));
}

Result<std::vector<Step>> steps_between(const Present& present, const Wanted& wanted) {
  std::vector<Step> steps;
  if (const Status added = add_resource_steps(steps, present.resources); !added) return pass(added);
  add_hook_steps(steps, kMainHook, present, wanted);
  if (wanted.launch_hook) {
    add_hook_steps(steps, kLaunchHook, present, wanted);
  } else if (present.hooks.contains(kLaunchHook)) {
    steps.push_back({concat("delete the hook ", kLaunchHook, ", which pbs_cgroups makes needless"),
                     concat("delete hook ", kLaunchHook, '\n')});
  }
  return steps;
}

}  // namespace cputally::pbs
