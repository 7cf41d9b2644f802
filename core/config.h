// The site's configuration. docs/configuration.md describes each key.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/log.h"
#include "core/result.h"

namespace cputally {

constexpr const char* kConfigPath = "/etc/cputally/cputally.yaml";
constexpr size_t kConfigLimit = size_t{64} * 1024;

enum class HierarchyChoice { automatic, v1, v2 };
enum class JournalKind { file, syslog, off };

struct Config {
  HierarchyChoice hierarchy = HierarchyChoice::automatic;
  std::chrono::seconds interval{120};
  bool correct_totals = true;
  std::vector<std::string> hosts;    // patterns; empty for every host
  std::optional<double> cpu_factor;  // unset: the scheduler's own
  JournalKind journal = JournalKind::file;
  std::string journal_path = "/var/log/cputally/journal.jsonl";
  LogLevel log_level = LogLevel::warning;
  bool slurm_unchecked_releases = false;
  bool htcondor_overwrite_remote_cpu = false;

  // Whether `hosts` takes in this name, whole or up to its first dot.
  bool acts_on(std::string_view host) const;
};

// `origin` names the text in messages.
Result<Config> parse_config(std::string_view text, std::string_view origin);

// With no path, the usual file, or the defaults if there is none.
Result<Config> load_config(const std::optional<std::string>& path = std::nullopt);

}  // namespace cputally
