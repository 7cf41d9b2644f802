// What setup found out about this node's Torque, kept in HOME/cputally/settings for the starter and
// the program.
#pragma once

#include <string>
#include <string_view>

namespace cputally::torque {

struct Settings {
  bool has_plugin = false;   // pbs_mom is linked with libresource_plugin.so
  bool has_cgroups = false;  // it makes a cgroup for each job and puts every task in it
  std::string qalter;

  // For the starter.
  std::string join;
  std::string site_starter;
  bool script_is_argument = false;
  bool no_login_batch = false;
  bool no_login_interactive = false;

  std::string text() const;
  static Settings parse(std::string_view text);
  static Settings of(const std::string& home);
};

inline std::string our_folder(const std::string& home) { return home + "/cputally"; }
inline std::string settings_path(const std::string& home) { return our_folder(home) + "/settings"; }
inline std::string starter_path(const std::string& home) { return our_folder(home) + "/starter"; }
inline std::string since_path(const std::string& home) { return our_folder(home) + "/since"; }
inline std::string hook_path(const std::string& home) { return our_folder(home) + "/hook"; }

}  // namespace cputally::torque
