// What `doctor` asks of the node itself. Each scheduler's own checks are in its adapter.
#pragma once

#include <vector>

#include "admin/adapter.h"
#include "node/node.h"

namespace cputally::cli {

using admin::Finding;
using admin::Verdict;
using Findings = std::vector<Finding>;

// These change nothing.
Findings check_configuration(const std::optional<std::string>& path);
Findings check_hierarchy(Node& node);
Findings check_permissions(Node& node);
Findings check_ticks();
Findings check_journal(const Config& config);
Findings check_jobs();
Findings check_leftovers(Node& node);

// Burns a known load in a scratch cgroup, and compares the reading with the process's own account.
Findings check_burn(const std::optional<std::string>& config_path);

// Removes what check_leftovers finds.
Status clean_leftovers(Node& node);

// Why root could not write `path` or, if it is not there, make it.
Status check_room(std::string path);

}  // namespace cputally::cli
