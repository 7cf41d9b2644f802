#include "plugin/pbs/admin/stock_hook.h"

#include <fnmatch.h>

#include <nlohmann/json.hpp>

namespace cputally::pbs {
namespace {

using nlohmann::json;

bool excludes_some(const json& section, const Listing& nodes) {
  if (!section.value("exclude_hosts", json()).empty()) return true;
  if (!section.value("run_only_on_hosts", json()).empty()) return true;
  for (const std::string& pattern : section.value("exclude_vntypes", std::vector<std::string>())) {
    for (const auto& [name, node] : nodes) {
      const std::string types = value_of(node, "resources_available.vntype");
      for (std::string_view rest = types.empty() ? std::string_view("__UNKNOWN__") : types;
           !rest.empty();) {
        const std::string type(take_until(rest, ','));
        if (::fnmatch(pattern.c_str(), type.c_str(), 0) == 0) return true;
      }
    }
  }
  return false;
}

}  // namespace

bool covers_every_host(const Attributes& hook, std::string_view config, const Listing& nodes) {
  if (value_of(hook, "enabled") != "true") return false;
  for (const char* event : {"execjob_begin", "execjob_launch", "execjob_attach"}) {
    if (!lists(value_of(hook, "event"), event)) return false;
  }
  try {
    // "enabled" may also be a condition, such as "host in: a, b", which throws here.
    const json all = json::parse(config);
    const json& cpuacct = all.at("cgroup").at("cpuacct");
    return all.value("enabled", true) && cpuacct.at("enabled").get<bool>() &&
           !excludes_some(all, nodes) && !excludes_some(cpuacct, nodes);
  } catch (const json::exception&) {
    return false;
  }
}

}  // namespace cputally::pbs
