// cputally report: who used the CPU, and how.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/result.h"

namespace cputally::cli {

// As they were typed.
struct ReportOptions {
  std::vector<std::string> files;
  bool local = false;
  std::string input;
  std::optional<std::string> fields;
  std::optional<std::string> delimiter;

  std::vector<std::string> by;
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::vector<std::pair<std::string, std::vector<std::string>>> filters;  // by key

  std::string sort;
  bool reverse = false;
  std::optional<size_t> top;
  bool findings = false;
  std::string format = "table";
};

inline constexpr std::array kReportKeys{"job",   "user", "group", "account",
                                        "queue", "host", "day",   "month"};

Result<int> run_report(const ReportOptions& options);

}  // namespace cputally::cli
