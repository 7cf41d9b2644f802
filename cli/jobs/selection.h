// Whose jobs a command shows.
#pragma once

#include <optional>
#include <string>

#include "node/census.h"

namespace cputally::cli {

struct Selection {
  std::optional<std::string> cgroup_root;
  std::optional<std::string> user;  // a name or a uid
  bool all = false;

  // The one user whose jobs are shown; nothing for everyone's.
  std::optional<std::string> only_user() const;
};

// What stands in a table's QUALITY column.
std::string quality_word(const std::optional<Usage>& usage);

// "slurm job 7: not measured: ..." or "...: a lower bound: ...".
std::string describe_problem(const JobInfo& info, bool has_figure, const std::string& problem);

// One line on standard error.
void warn(const std::string& message);

}  // namespace cputally::cli
