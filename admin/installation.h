// Where our own files are installed.
#pragma once

#include <string>

#include "core/result.h"

namespace cputally::admin {

// Absolute paths, none with a trailing slash.
struct Installation {
  std::string command;      // PREFIX/bin/cputally
  std::string library;      // PREFIX/lib/libcputally.so.1
  std::string module_dir;   // PREFIX/lib/cputally
  std::string libexec_dir;  // PREFIX/libexec/cputally
  std::string data_dir;     // PREFIX/share/cputally
};

// The installation whose command is at the absolute path `command`.
Installation installation_around(const std::string& command);

// The one that the running program belongs to.
Result<Installation> this_installation();

}  // namespace cputally::admin
