#include "plugin/gridengine/admin/site.h"

#include <algorithm>

#include "core/file.h"
#include "plugin/gridengine/admin/complexes.h"

namespace cputally::gridengine {

Result<Site> Site::survey(const Cell& cell) {
  const auto short_name = [&](const std::string& name) {
    const bool ignores_domain =
        lower_case(setting(cell.bootstrap, "ignore_fqdn").value_or("")) == "true";
    return lower_case(ignores_domain ? name.substr(0, name.find('.')) : name);
  };
  const auto is_this_host = [&](const std::string& name) {
    return short_name(name) == short_name(cell.host);
  };

  const auto execution_hosts = cell.list("-sel");
  if (!execution_hosts) return pass(execution_hosts);
  const auto configured = cell.list("-sconfl");
  if (!configured) return pass(configured);
  const auto queues = cell.list("-sql");
  if (!queues) return pass(queues);
  const auto complexes = cell.qconf({"-sc"});
  if (!complexes) return pass(complexes);
  const auto global = cell.qconf({"-sconf", "global"});
  if (!global) return pass(global);

  Site site{.cell = cell,
            .host = {.folder = concat(cell.common(), "/cputally/", cell.host),
                     .global = parse_settings(*global)},
            .runs_jobs = std::ranges::any_of(*execution_hosts, is_this_host),
            .other_configured_hosts = *configured,
            .queues = *queues,
            .complexes = parse_settings(*complexes)};
  site.has_own_settings = std::erase_if(site.other_configured_hosts, is_this_host) > 0;
  if (site.has_own_settings) {
    const auto local = cell.qconf({"-sconf", cell.host});
    if (!local) return pass(local);
    site.host.local = parse_settings(*local);
  }
  const auto memory = read_file(site.memory_file(), size_t{1} << 20);
  if (!memory && memory.error().code != ENOENT) return pass(memory);
  site.host.memory = parse_settings(memory.value_or(""));
  return site;
}

bool Site::has_our_loads() const {
  const Settings state = parse_settings(cell.qconf({"-se", cell.host}).value_or(""));
  return setting(state, "load_values").value_or("").find(kComplexPrefix) != std::string::npos;
}

}  // namespace cputally::gridengine
