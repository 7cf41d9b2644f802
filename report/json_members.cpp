#include "report/json_members.h"

#include <nlohmann/json.hpp>

namespace cputally::report {

std::string_view JsonMembers::decode(std::string_view quoted) {
  auto text = nlohmann::json::parse(quoted, nullptr, false);
  // A name that is not UTF-8 is no reason to lose the job's time.
  if (!text.is_string()) return quoted.substr(1, quoted.size() - 2);
  return decoded_.emplace_back(std::move(text.get_ref<std::string&>()));
}

}  // namespace cputally::report
