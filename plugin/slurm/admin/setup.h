// What `setup slurm` and `doctor` do, given the site's configuration.
#pragma once

#include "admin/adapter.h"
#include "plugin/slurm/admin/site.h"

namespace cputally::slurm {

struct Host {
  SlurmConf conf;
  std::optional<Release> release;
  bool runs_jobs = false;
};

Result<admin::Plan> plan_install(const admin::Context& context, const Host& host);
Result<admin::Plan> plan_removal(const admin::Context& context, const Host& host);
std::vector<admin::Finding> examine(const admin::Context& context, const Host& host);

// What in slurm.conf would keep the figures out of sacct.
std::vector<admin::Finding> examine_accounting(const SlurmConf& conf);

}  // namespace cputally::slurm
