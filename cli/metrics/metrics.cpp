#include "cli/metrics/metrics.h"

#include <unistd.h>

#include <cstdio>

#include "cli/exit_status.h"
#include "cli/jobs/capture.h"
#include "cli/jobs/selection.h"
#include "cli/metrics/exposition.h"
#include "node/proc.h"

namespace cputally::cli {
namespace {

constexpr size_t kLargestMetricsFile = size_t{256} << 20;

}  // namespace

Result<int> write_metrics(const MetricsOptions& options) {
  const auto output = options.output == "-" ? std::nullopt : options.output;
  if (const Status safe = output ? check_replaceable(*output) : Status(); !safe) return pass(safe);
  std::optional<ScratchDirectory> scratch(std::in_place);
  const auto root = unpacked_root(options.cgroup_root, *scratch);
  if (!root) return pass(root);
  auto census = Census::open({.cgroup_root = *root});
  if (!census) return pass(census);
  if (const Status swept = census->sweep(); !swept) return pass(swept);
  const auto reading = NodeReading::take(census->cgroups());
  if (!reading) return pass(reading);
  scratch.reset();  // before a closed pipe can end the program

  // A file carries its own memory. For standard output, root keeps one among our state.
  const bool has_state = !options.cgroup_root && ::geteuid() == 0;
  const std::string memory_path =
      output.value_or(has_state ? concat(kStateDirectory, "/metrics") : "");
  MetricsMemory memory(read_file(memory_path, kLargestMetricsFile).value_or(""),
                       read_boot_id().value_or(""));
  NodeUse node = reading->so_far();
  if (!census->counts_every_job()) node.jobs.reset();
  const std::string text = exposition(census->jobs(), node, memory);

  if (output) {
    const Status written = replace_file(*output, memory.encode() + text, 0644);
    if (!written) return pass(written);
  } else {
    std::fwrite(text.data(), 1, text.size(), stdout);
    if (has_state) {
      const Status kept = make_directories(kStateDirectory, 0755).and_then([&] {
        return replace_file(memory_path, memory.encode(), 0644);
      });
      if (!kept) warn(kept.error().message);
    }
  }
  for (const std::string& problem : census->problems()) warn(problem);
  for (const LiveJob* job : census->jobs()) {
    if (!job->usage) warn(describe_problem(job->info, false, job->problem));
  }
  return kDone;
}

}  // namespace cputally::cli
