// The hook's way into the library. As a program of its own, it can crash or hang without taking the
// hook with it, and it starts in a third of the time that Python needs to import ctypes.
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "core/text.h"
#include "plugin/pbs/meter/meter.h"

namespace cputally::pbs {
namespace {

constexpr const char* kMeterUsage = R"(Run by cputally's PBS hook.
Usage: pbs-meter NODE CONFIG CPUTMULT EVENT DETAIL [JOB...]
  EVENT DETAIL  attach PID[,PID...] | sample - | end TASKS,CPUT,CAN_RECORD
  JOB           ID RUN USER GROUP ACCOUNT QUEUE NAME CORES NODES KEEPER_FILE
An empty value is unknown.
Example: pbs-meter node1 '' 1 sample -
)";
constexpr size_t kLeadingWords = 6;
constexpr size_t kWordsPerJob = 10;

const char* unless_empty(const char* word) { return *word != '\0' ? word : nullptr; }

cputally_job_info job_from(std::span<char*> words) {
  return {.size = sizeof(cputally_job_info),
          .flags = CPUTALLY_JOB_ONE_TASK,
          .scheduler = "pbs",
          .id = words[0],
          .run = words[1],
          .user = unless_empty(words[2]),
          .group = unless_empty(words[3]),
          .account = unless_empty(words[4]),
          .queue = unless_empty(words[5]),
          .name = unless_empty(words[6]),
          .cores = parse_number<uint32_t>(words[7]).value_or(0),
          .nodes = parse_number<uint32_t>(words[8]).value_or(0),
          .keeper_path = words[9]};
}

std::vector<int32_t> pids_from(std::string_view list) {
  std::vector<int32_t> pids;
  while (!list.empty()) {
    if (const auto pid = parse_number<int32_t>(take_until(list, ',')); pid > 0)
      pids.push_back(*pid);
  }
  return pids;
}

MomView view_from(std::string_view list) {
  return {.tasks = parse_number<uint32_t>(take_until(list, ',')),
          .cput_seconds = parse_number<uint64_t>(take_until(list, ',')),
          .can_record = list == "1"};
}

bool serve(std::span<char*> words) {
  if (words.size() < kLeadingWords || (words.size() - kLeadingWords) % kWordsPerJob != 0)
    return false;
  char* rest = nullptr;
  const double cputmult = std::strtod(words[3], &rest);  // from_chars would load libm
  if (*rest != '\0') return false;
  const std::string_view event = words[4];
  if (!(cputmult > 0) || (event != "attach" && event != "sample" && event != "end")) return false;

  Meter meter;
  if (!meter.open(words[1], unless_empty(words[2]), cputmult)) return true;
  for (size_t at = kLeadingWords; at < words.size(); at += kWordsPerJob) {
    const cputally_job_info job = job_from(words.subspan(at, kWordsPerJob));
    if (event == "attach") meter.attach(job, pids_from(words[5]));
    if (event == "sample") meter.sample(job);
    if (event == "end") meter.end(job, view_from(words[5]));
  }
  if (event == "sample") meter.sweep();
  return true;
}

}  // namespace
}  // namespace cputally::pbs

int main(int argc, char** argv) {
  // The hook does not wait for the journal, so nobody else would end a hang in it.
  ::alarm(60);
  // At launch we inherit the job's limit on file sizes, which could cut a journal line short.
  const rlimit unlimited{RLIM_INFINITY, RLIM_INFINITY};
  ::setrlimit(RLIMIT_FSIZE, &unlimited);
  if (cputally::pbs::serve({argv, argv + argc})) return 0;
  const bool asked = argc == 2 && std::string_view(argv[1]) == "--help";
  std::fputs(cputally::pbs::kMeterUsage, asked ? stdout : stderr);
  return asked ? 0 : 2;
}
