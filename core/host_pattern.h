// Host names as administrators abbreviate them: gpu*, node[01-16,20], rack[1-2]n[1-8].
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/result.h"

namespace cputally {

// The patterns in `text`, which commas or spaces separate, in lower case.
Result<std::vector<std::string>> parse_host_patterns(std::string_view text);

bool host_matches(std::string_view pattern, std::string_view host);

}  // namespace cputally
