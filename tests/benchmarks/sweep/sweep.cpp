// Repeated sweeps of whatever jobs this node has, beside a scheduler's walk of /proc.
#include <benchmark/benchmark.h>

#include <array>

#include "node/census.h"

namespace cputally {
namespace {

// What `top` does for each frame: it looks for new jobs too.
void warm_sweep(benchmark::State& state) {
  auto census = Census::open({.descriptors = 900});
  if (!census || !census->sweep()) return state.SkipWithError("cannot take a census");
  for ([[maybe_unused]] auto each : state) benchmark::DoNotOptimize(census->sweep());
  state.counters["jobs"] = static_cast<double>(census->jobs().size());
}
BENCHMARK(warm_sweep);

void bare_preads(benchmark::State& state) {
  const auto cgroups = Cgroups::of_this_machine().value();
  const Hierarchy& hierarchy = *cgroups->all().front();
  std::vector<Fd> files;
  for (const JobGroup& job : find_jobs(hierarchy).value_or(std::vector<JobGroup>())) {
    files.push_back(open_file(job.path + "/cpu.stat", O_RDONLY, hierarchy.root()).value());
  }
  std::array<char, 1024> buffer;
  for ([[maybe_unused]] auto each : state) {
    for (const Fd& file : files) benchmark::DoNotOptimize(reread(file, buffer, ""));
  }
}
BENCHMARK(bare_preads);

// The least that a scheduler's poll does: utime and stime from each process's stat file.
void proc_walk(benchmark::State& state) {
  std::array<char, 1024> buffer;
  for ([[maybe_unused]] auto each : state) {
    uint64_t ticks = 0;
    visit_directory("/proc", EntryKind::directory, AT_FDCWD, [&](std::string_view name, uint64_t) {
      if (!parse_number<pid_t>(name)) return;
      const auto file = open_file(concat("/proc/", name, "/stat"), O_RDONLY);
      std::string_view text = file ? reread(*file, buffer, "").value_or("") : "";
      for (int field = 1; field < 16; ++field) {
        const std::string_view word = take_until(text, ' ');
        if (field >= 14) ticks += parse_number<uint64_t>(word).value_or(0);
      }
    });
    benchmark::DoNotOptimize(ticks);
  }
}
BENCHMARK(proc_walk);

}  // namespace
}  // namespace cputally
