// What the resource plug-in, the program and setup agree on. A site's copy of the plug-in outlives
// upgrades, so none of this may change.
#pragma once

#include <string>

namespace cputally::torque {

// One file per job that the prologue began to measure, named for the job. Its first two lines are
// the program that wrote it and Torque's home.
constexpr const char* kRunDirectory = "/run/cputally/torque";

// The plug-in starts `PROGRAM serve HOME` and asks it, a line each way:
//   JOB TASK_PID...   ->   PID NAME=VALUE...
// where PID is the task whose exit ends the job, or 0.
constexpr const char* kServe = "serve";

// pbs_server never forgets a resource, so a figure is taken back by this value.
constexpr const char* kUnknown = "unknown";

// Beside our plug-in, the one that the site had, under a name that ldconfig passes over.
inline std::string site_plugin_path(std::string plugin) {
  return plugin.insert(plugin.rfind('/') + 1, "site-");
}

}  // namespace cputally::torque
