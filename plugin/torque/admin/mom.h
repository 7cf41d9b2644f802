// This node's pbs_mom: how it was built, and where its files are.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "core/result.h"

namespace cputally::torque {

struct Mom {
  std::string program;
  std::string home = "/var/spool/torque";
  std::string version;
  std::string plugin;  // the resource plug-in that it is linked with, if any
  bool has_cgroups = false;
  bool script_is_argument = false;

  // Fails with ENOENT if this is no Torque node.
  static Result<Mom> find();

  std::optional<pid_t> running() const;
  // It runs without the starter or the plug-in that setup has given it. A SIGHUP will not do: that
  // makes 6.1.3 forget its host name and its copy command, which harms jobs.
  bool needs_restart() const;
};

// Whether the pbs_server installed beside pbs_mom, if there is one, was built without plug-ins.
bool server_lacks_plugins(const Mom& mom);

}  // namespace cputally::torque
