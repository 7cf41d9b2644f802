// The two places in which HTCondor runs the stub. `folder` is the stub's, with its closing slash.
#pragma once

#include <optional>
#include <string>

namespace cputally::htcondor {

// As USER_JOB_WRAPPER: runs the job as a child, and ends as it does.
[[noreturn]] void wrap_job(const std::string& folder, char** argv);

// As STARTER: has a cgroup made for the slot, and becomes the real starter in it.
[[noreturn]] void wrap_starter(const std::string& folder, bool unless_v2, char** argv);

// Where the symbolic link at `path` points, so that a site's program sees its own name.
std::optional<std::string> link_target(const std::string& path);

}  // namespace cputally::htcondor
