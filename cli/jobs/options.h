// The options that jobs, top, metrics and doctor share. For arguments.cpp files only.
#pragma once

#include "cli/command.h"
#include "cli/jobs/selection.h"

namespace cputally::cli {

inline void add_cgroup_root(CLI::App& app, std::optional<std::string>& directory) {
  app.add_option("--cgroup-root", directory, "Read DIR, perhaps a copy, as /sys/fs/cgroup")
      ->type_name("DIR");
}

inline void add_format(CLI::App& app, std::string& format) {
  app.add_option("--format", format, "table, json or csv")
      ->check(CLI::IsMember({"table", "json", "csv"}).description(""))
      ->type_name("FORM");
}

inline void add_selection(CLI::App& app, Selection& selection) {
  auto* user = app.add_option("-u,--user", selection.user, "Only this user's jobs");
  user->type_name("NAME");
  app.add_flag("-a,--all", selection.all, "Every user's jobs, as root sees them");
  add_cgroup_root(app, selection.cgroup_root);
}

}  // namespace cputally::cli
