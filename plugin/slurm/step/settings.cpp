#include "plugin/slurm/step/settings.h"

#include <dlfcn.h>
#include <slurm/slurm.h>
#include <slurm/spank.h>  // for the release

#include <cstring>
#include <initializer_list>

namespace cputally::slurm {

SiteSettings SiteSettings::of_this_process() {
  const auto* conf = static_cast<const slurm_conf_t*>(::dlsym(RTLD_DEFAULT, "slurm_conf"));
  if (conf == nullptr) return {};
  SiteSettings site{.makes_cgroups = false, .contains_hooks = false};
  for (const char* plugins :
       {conf->proctrack_type, conf->task_plugin, conf->job_acct_gather_type}) {
    site.makes_cgroups |= plugins != nullptr && std::strstr(plugins, "cgroup") != nullptr;
  }
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 5, 0)
  site.contains_hooks = (conf->conf_flags & CONF_FLAG_CONTAIN_SPANK) != 0;
#endif
  return site;
}

}  // namespace cputally::slurm
