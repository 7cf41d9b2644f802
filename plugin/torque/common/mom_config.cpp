#include "plugin/torque/common/mom_config.h"

#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "core/file.h"

namespace cputally::torque {

std::optional<std::string_view> directive_on(std::string_view line, std::string_view name) {
  line = trim(take_until(line, '#'));
  if (!line.starts_with('$')) return std::nullopt;
  const size_t end = std::min(line.find_first_of(" \t"), line.size());
  if (lower_case(line.substr(1, end - 1)) != name) return std::nullopt;
  return trim(line.substr(end));
}

MomConfig MomConfig::of(const std::string& home) {
  return MomConfig(read_file(config_path(home), 1 << 20).value_or(""));
}

std::optional<std::string> MomConfig::value(std::string_view name) const {
  std::optional<std::string> last;
  for (std::string_view rest = text_; !rest.empty();) {
    if (const auto found = directive_on(take_until(rest, '\n'), name)) last = *found;
  }
  return last;
}

bool MomConfig::flag(std::string_view name, bool otherwise) const {
  const std::string word = lower_case(value(name).value_or(""));
  if (word == "on" || word.find_first_of("ty1") == 0) return true;
  if (word == "off" || word.find_first_of("fn0") == 0) return false;
  return otherwise;
}

double MomConfig::cputmult() const {
  // pbs_mom takes whatever number the value starts with.
  const double factor = std::strtod(value("cputmult").value_or("").c_str(), nullptr);
  return std::isfinite(factor) && factor > 0 ? factor : 1;
}

bool is_newer_than_mom(const std::string& path, const std::string& home) {
  std::error_code missing;  // which gives the earliest time there is
  return std::filesystem::last_write_time(path, missing) >
         std::filesystem::last_write_time(lock_path(home), missing);
}

}  // namespace cputally::torque
