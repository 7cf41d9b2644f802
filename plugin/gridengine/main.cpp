// Stands between sge_execd and each sge_shepherd. Only shepherd.sh starts it, in the task's spool
// directory and with the daemon's environment.
//
// A prolog and an epilog would be the usual hooks. But tasks of parallel jobs get neither, a
// queue's own replace them, they run in the job's environment, and an epilog puts a job in error if
// the job has removed its working directory.

#include <unistd.h>

#include <cstdio>
#include <span>

#include "core/text.h"
#include "plugin/gridengine/task/keeper.h"
#include "plugin/gridengine/task/tally.h"

int main(int argc, char** argv) {
  using namespace cputally;
  constexpr int kMeasuring = 64;
  constexpr int kStandingAside = 65;

  const std::span<char*> arguments(argv, argc);
  const std::string_view mode = argc > 3 ? arguments[1] : "";
  std::optional<std::string> config;
  if (argc > 3 && *arguments[2] != '\0') config = arguments[2];

  if (const auto keeper = mode == "begin" ? parse_number<pid_t>(arguments[3]) : std::nullopt) {
    return gridengine::begin_task(config, *keeper) ? kMeasuring : kStandingAside;
  }
  if (mode == "keep" && argc > 4) {
    const char* path = arguments[4];
    arguments[4] = arguments[3];
    gridengine::keep_shepherd(path, &arguments[4], [&, keeper = ::getpid()](pid_t shepherd) {
      gridengine::end_task(config, keeper, shepherd);
    });
  }
  std::fputs("cputally-gridengine: Grid Engine starts this; see cputally setup --help\n", stderr);
  return 2;
}
