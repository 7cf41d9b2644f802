// What `setup` is about to do, so that doing it and only printing it cannot disagree.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/result.h"

namespace cputally::admin {

struct Change {
  std::string description;  // imperative: "add 'optional cputally.so' to /etc/slurm/plugstack.conf"
  std::function<Status()> apply;
};

struct Plan {
  std::vector<Change> changes;     // only those still needed, each safe to stop after
  std::vector<std::string> notes;  // which host this belongs on, and what must wait
};

// `text` after `lead`, broken at spaces into lines of 80 columns that are indented to match.
std::vector<std::string> wrapped(std::string_view lead, std::string_view text);

enum class Mode { apply, dry_run };

// Makes the changes in order and stops at the first that fails. `say` gets each line to show.
Status carry_out(const Plan& plan, Mode mode, const std::function<void(const std::string&)>& say);

}  // namespace cputally::admin
