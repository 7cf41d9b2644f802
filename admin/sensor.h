// What `cputally sensor` needs to know of a scheduler: its protocol. One that takes load sensors
// defines a `const SensorRegistration` in plugin/NAME/admin.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>

#include "node/load_watch.h"

namespace cputally::admin {

struct SensorProtocol {
  using Report = std::function<std::string(const NodeLoad&)>;

  const char* name;
  // Between readings, unless --interval says otherwise.
  std::chrono::seconds interval;
  // If set, a report answers each line on standard input, until this line. If null, one follows
  // each reading, and standard input is not read.
  const char* quit_line = nullptr;
  // Called once. What it returns gives the text of each report, which leaves out unknown loads.
  Report (*begin)();
  // Asked at each reading. A job that runs outside every pool would pass for other work, so while
  // this says no, all loads are unknown.
  bool (*sees_every_job)() = nullptr;
};

// Those built into this program, by name.
inline std::map<std::string, SensorProtocol>& sensors() {
  static std::map<std::string, SensorProtocol> all;
  return all;
}

struct SensorRegistration {
  explicit SensorRegistration(const SensorProtocol& protocol) {
    sensors().emplace(protocol.name, protocol);
  }
};

}  // namespace cputally::admin
