// The parsers that run inside daemons: none may crash, and what each accepts must make sense.
#include <cstdlib>

#include "cgroupv1/hierarchy.h"
#include "cgroupv2/hierarchy.h"
#include "core/config.h"
#include "node/job_state.h"
#include "node/journal.h"
#include "node/layouts.h"
#include "node/proc.h"

namespace cputally {
namespace {

void insist(bool holds) {
  if (!holds) std::abort();
}

}  // namespace

void fuzz_config(std::string_view input) {
  const auto config = parse_config(input, "file");
  if (!config) return insist(config.error().message.starts_with("file:"));
  insist(config->acts_on("node07.example.org") || !config->hosts.empty());
  insist(config->interval.count() >= 0 && config->cpu_factor.value_or(1) > 0);
}

void fuzz_counters(std::string_view input) {
  const size_t half = input.find('\n') + 1;
  for (const auto& reading : {cgroupv2::parse_cpu_stat(input),
                              cgroupv1::parse_cpuacct(input.substr(0, half), input.substr(half))}) {
    if (reading)
      insist(split(*reading).total() == reading->total && split(*reading).user >= Nanos());
  }
}

void fuzz_proc(std::string_view input) {
  parse_cgroup_mounts(input);
  const ProcessStat stat = parse_process_stat(input).value_or(ProcessStat());
  insist((stat.own + stat.waited).total().count() >= 0);
  for (const CgroupVersion version : {CgroupVersion::v1, CgroupVersion::v2}) {
    insist(parse_membership(input, version).value_or("/").starts_with('/'));
  }
}

void fuzz_state(std::string_view input) {
  const auto state = decode_state(input);
  if (!state) return;
  const std::string stored = encode_state(*state);
  insist(encode_state(decode_state(stored).value()) == stored);
  const std::string line = journal_line(*state, {.time = state->usage().value_or(Usage()).time});
  insist(line.find('\n') == std::string::npos);
}

void fuzz_layouts(std::string_view input) {
  if (const auto found = enclosing_job(input)) insist(!found->job.id.empty());
  const std::string name = escape_name(input);
  insist(unescape_name(name) == input && name.find('/') == std::string::npos);
  insist(printable(printable(input)) == printable(input));
}

}  // namespace cputally
