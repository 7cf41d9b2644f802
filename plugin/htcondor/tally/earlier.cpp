#include "plugin/htcondor/tally/earlier.h"

#include <unistd.h>

#include "plugin/htcondor/class_ad.h"

namespace cputally::htcondor {
namespace {

using std::chrono::microseconds;

// A new file in the scratch directory itself would be sent home as the job's output.
std::string memory_folder() {
  const std::string outside = variable("_CONDOR_SCRATCH_DIR_OUTSIDE_CONTAINER");
  return (outside.empty() ? variable("_CONDOR_SCRATCH_DIR") : outside) + "/.cputally";
}

std::string memory_file() { return memory_folder() + "/used"; }

int64_t in_microseconds(Nanos time) { return static_cast<int64_t>(time.count() / 1000); }

}  // namespace

Figure Earlier::with(Figure latest) const {
  latest.time += figure.time;
  if (figure.quality == Quality::partial) return {latest.time, figure.quality, figure.why_partial};
  return latest;
}

Earlier recall_earlier() {
  Earlier earlier;
  // At a restart the starter still lists the process that has exited.
  if (variable("_CONDOR_JOB_PIDS").empty()) return earlier;
  const std::string text = read_file(memory_file(), 4096).value_or("");
  // If this start's tally fails, the next must not take the file for all that came before.
  ::unlink(memory_file().c_str());
  std::string_view rest = text;
  const auto start = parse_number<int64_t>(take_until(rest, ' '));
  const auto user = parse_number<uint64_t>(take_until(rest, ' '));
  const auto system = parse_number<uint64_t>(take_until(rest, ' '));
  if (!start || !user || !system) {
    earlier.figure = {.why_partial = "what it used before its last checkpoint is not known"};
    return earlier;
  }
  earlier.start = std::chrono::steady_clock::time_point(microseconds(*start));
  earlier.figure = {{microseconds(*user), microseconds(*system)},
                    rest.empty() ? Quality::final : Quality::partial,
                    std::string(rest)};
  return earlier;
}

void remember_earlier(std::string_view job_ad, const Earlier& earlier) {
  const auto wants = [&](const char* name) {
    return lower_case(expression_of(job_ad, name).value_or("false")) != "false";
  };
  if (!wants("WantFTOnCheckpoint") && !wants("WantCheckpointSignal")) return;
  const Figure& figure = earlier.figure;
  if (!make_directories(memory_folder(), 0700)) return;
  replace_file(memory_file(),
               concat(in_microseconds(earlier.start.time_since_epoch()), ' ',
                      in_microseconds(figure.time.user), ' ', in_microseconds(figure.time.system),
                      ' ', figure.why_partial),
               0600);
}

}  // namespace cputally::htcondor
