// The cgroups hook that comes with PBS.
#pragma once

#include "plugin/pbs/admin/server.h"

namespace cputally::pbs {

constexpr const char* kStockHook = "pbs_cgroups";

// Whether that hook, with these attributes and this configuration, is certain to put every task on
// each of `nodes` in a cpuacct cgroup of its job. In doubt, no.
bool covers_every_host(const Attributes& hook, std::string_view config, const Listing& nodes);

}  // namespace cputally::pbs
