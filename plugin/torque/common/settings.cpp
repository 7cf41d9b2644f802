#include "plugin/torque/common/settings.h"

#include "core/file.h"

namespace cputally::torque {
namespace {

constexpr std::pair<std::string_view, bool Settings::*> kFlags[] = {
    {"plugin", &Settings::has_plugin},
    {"cgroups", &Settings::has_cgroups},
    {"script-is-argument", &Settings::script_is_argument},
    {"no-login-batch", &Settings::no_login_batch},
    {"no-login-interactive", &Settings::no_login_interactive},
};
constexpr std::pair<std::string_view, std::string Settings::*> kPaths[] = {
    {"qalter", &Settings::qalter},
    {"join", &Settings::join},
    {"site-starter", &Settings::site_starter},
};

}  // namespace

std::string Settings::text() const {
  std::string out = "# Written by cputally setup torque.\n";
  for (const auto& [name, member] : kFlags) {
    if (this->*member) out += concat(name, '\n');
  }
  for (const auto& [name, member] : kPaths) {
    if (!(this->*member).empty()) out += concat(name, '=', this->*member, '\n');
  }
  return out;
}

Settings Settings::parse(std::string_view text) {
  Settings settings;
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    const std::string_view key = take_until(line, '=');
    for (const auto& [name, member] : kFlags) settings.*member |= key == name;
    for (const auto& [name, member] : kPaths) {
      if (key == name) settings.*member = line;
    }
  }
  return settings;
}

Settings Settings::of(const std::string& home) {
  return parse(read_file(settings_path(home), 1 << 16).value_or(""));
}

}  // namespace cputally::torque
