#include "plugin/htcondor/class_ad.h"

#include <cstdlib>

#include "core/file.h"

namespace cputally::htcondor {

std::optional<std::string_view> expression_of(std::string_view ad, std::string_view name) {
  const std::string wanted = lower_case(name);
  while (!ad.empty()) {
    std::string_view line = take_until(ad, '\n');
    const std::string_view key = trim(take_until(line, '='));
    if (key.size() == name.size() && lower_case(key) == wanted) return trim(line);
  }
  return std::nullopt;
}

std::string start_date_in(std::string_view job_ad) {
  const auto run =
      parse_number<uint64_t>(expression_of(job_ad, "JobCurrentStartDate").value_or(""));
  return run ? concat(*run) : kUndefined;
}

std::string string_literal(std::string_view text) {
  constexpr size_t kLongest = 450;  // each may need a backslash, and the starter takes 993
  std::string shown = printable(text);
  // The cause comes last, so it is the middle that goes.
  if (shown.size() > kLongest) {
    shown = printable(concat(shown.substr(0, kLongest / 2 - 20), "...",
                             shown.substr(shown.size() - kLongest / 2 + 20)));
  }
  std::string literal = "\"";
  for (const char c : shown) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c;
  }
  return literal + '"';
}

std::string read_job_ad() { return read_file(variable("_CONDOR_JOB_AD"), 16 << 20).value_or(""); }

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace cputally::htcondor
