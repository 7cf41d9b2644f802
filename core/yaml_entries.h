// A YAML document that is one flat mapping, read with the line of each key.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/result.h"

namespace cputally {

struct YamlEntry {
  std::string key;
  int line = 0;
  std::vector<std::string> values;  // none for a key left blank
  bool is_list = false;
};

// Stops at the first alias or nested structure, so that neither can cost time or stack.
Result<std::vector<YamlEntry>> read_yaml_entries(std::string_view text, std::string_view origin);

}  // namespace cputally
