// Stands between sge_execd and each sge_shepherd. Only shepherd.sh starts it, in the task's spool
// directory and with the daemon's environment.
//
// A prolog and an epilog would be the usual hooks. But tasks of parallel jobs get neither, a
// queue's own replace them, they run in the job's environment, and an epilog puts a job in error if
// the job has removed its working directory.

#include <unistd.h>

#include <cstdio>
#include <span>
#include <string_view>
#include <utility>

#include "plugin/gridengine/task/keeper.h"
#include "plugin/gridengine/task/tally.h"

int main(int argc, char** argv) {
  using namespace cputally::gridengine;
  constexpr int kReady = 64;

  const std::span<char*> arguments(argv, argc);
  const std::string_view mode = argc > 1 ? arguments[1] : "";
  if (mode == "probe") return kReady;
  if (mode == "keep" && argc > 4) {  // CONFIG NAME SHEPHERD [ARGUMENT...]
    const Tally tally(::getpid(),
                      *arguments[2] != '\0' ? std::optional(arguments[2]) : std::nullopt);
    const char* path = std::exchange(arguments[4], arguments[3]);
    keep_shepherd(path, &arguments[4], tally);
  }
  std::fputs("cputally-gridengine: Grid Engine starts this; see cputally setup --help\n", stderr);
  return 2;
}
