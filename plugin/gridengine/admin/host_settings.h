// A host's configuration with and without us.
//
// We go in the host's own configuration and never in the global one, because a host on which
// shepherd_cmd names no file puts its queues in error.
#pragma once

#include "plugin/gridengine/admin/cell.h"

namespace cputally::gridengine {

struct HostSettings {
  std::string folder;  // of this host's stubs
  Settings global;
  Settings local;   // the host's own, as it is now; it overrides the global one name by name
  Settings memory;  // what `to_remember` gave at the last setup

  std::string shepherd_stub() const { return folder + "/shepherd"; }
  std::string sensor_stub() const { return folder + "/sensor"; }

  Settings without_us() const;
  Settings with_us() const;
  Settings to_remember() const;

  // The shepherd_cmd that would apply without us.
  std::optional<std::string> site_shepherd() const;
};

}  // namespace cputally::gridengine
