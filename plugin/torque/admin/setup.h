// Enabling cputally in one node's pbs_mom, and taking it out again.
#pragma once

#include "admin/adapter.h"
#include "plugin/torque/admin/mom.h"

namespace cputally::torque {

Result<admin::Plan> plan_setup(const admin::Installation& installed, const Mom& mom);
Result<admin::Plan> plan_removal(const Mom& mom);
std::string bare_lines(const admin::Installation& installed, const Mom& mom);

inline std::string installed_plugin(const admin::Installation& installed) {
  return installed.module_dir + "/torque/libresource_plugin.so";
}
inline std::string installed_join(const admin::Installation& installed) {
  return installed.libexec_dir + "/cputally-join";
}

}  // namespace cputally::torque
