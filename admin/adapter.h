// What `setup` and `doctor` need to know of a scheduler. Each defines one `const Registration` in
// plugin/NAME/admin.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "admin/installation.h"
#include "admin/plan.h"

namespace cputally::admin {

struct Context {
  Installation installed;
  std::optional<std::string> config;  // --config FILE
};

enum class Verdict { ok, warning, failure };

struct Finding {
  Verdict verdict;
  std::string text;  // one line
  std::string fix;   // the command that mends it, where there is one
};

struct Adapter {
  const char* name;
  Result<Plan> (*install)(const Context&);
  Result<Plan> (*remove)(const Context&);
  // Bare lines for configuration management. Needs no scheduler on this host.
  Result<std::string> (*print)(const Context&);
  // Nothing if the scheduler is not on this node. Changes nothing.
  std::vector<Finding> (*check)(const Context&);
  // False if a final figure may rightly stay out of the scheduler's records.
  bool records_every_figure = true;
};

// Those built into this program, by name.
inline std::map<std::string, Adapter>& adapters() {
  static std::map<std::string, Adapter> all;
  return all;
}

struct Registration {
  explicit Registration(const Adapter& adapter) { adapters().emplace(adapter.name, adapter); }
};

}  // namespace cputally::admin
