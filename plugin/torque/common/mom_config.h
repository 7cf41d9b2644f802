// mom_priv/config, read as pbs_mom reads it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cputally::torque {

// The value on `line`, if it sets $NAME.
std::optional<std::string_view> directive_on(std::string_view line, std::string_view name);

class MomConfig {
 public:
  explicit MomConfig(std::string text) : text_(std::move(text)) {}
  // Empty if there is none to read.
  static MomConfig of(const std::string& home);

  // The last line that sets it wins.
  std::optional<std::string> value(std::string_view name) const;
  bool flag(std::string_view name, bool otherwise) const;
  double cputmult() const;

 private:
  std::string text_;
};

inline std::string lock_path(const std::string& home) { return home + "/mom_priv/mom.lock"; }

// Whether the file `path` has changed since pbs_mom last started.
bool is_newer_than_mom(const std::string& path, const std::string& home);

inline std::string config_path(const std::string& home) { return home + "/mom_priv/config"; }

}  // namespace cputally::torque
