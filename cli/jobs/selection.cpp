#include "cli/jobs/selection.h"

#include <unistd.h>

#include <cstdio>

#include "node/owners.h"

namespace cputally::cli {

std::optional<std::string> Selection::only_user() const {
  if (user) {
    const auto uid = parse_number<uid_t>(*user);
    return uid && !cgroup_root ? user_name(*uid) : *user;
  }
  if (all || cgroup_root || ::geteuid() == 0) return std::nullopt;
  return user_name(::geteuid());
}

std::string quality_word(const std::optional<Usage>& usage) {
  return std::string(usage ? name_of(usage->quality) : "unknown");
}

std::string describe_problem(const JobInfo& info, bool has_figure, const std::string& problem) {
  return concat(info.scheduler, ' ', describe(info),
                has_figure ? ": a lower bound: " : ": not measured: ", problem);
}

void warn(const std::string& message) {
  std::fprintf(stderr, "cputally: %s\n", printable(message).c_str());
}

}  // namespace cputally::cli
