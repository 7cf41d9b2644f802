#pragma once

#include "core/file.h"

namespace cputally::cgroupv2 {

// The root of the unified hierarchy on a host that does not mount it. The mount is in no mount
// table and goes with the descriptor; the groups made in it stay. A caller without root gets it
// through a user namespace, where the host allows those.
Result<Fd> mount_privately();

}  // namespace cputally::cgroupv2
