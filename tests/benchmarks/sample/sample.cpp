// One sample through the C ABI, beside the kernel's floor and libcgroup, on the same cgroup; and
// what attaching costs. tests/benchmarks/sample.sh gives it a /run and cgroups of its own.
#include <benchmark/benchmark.h>
#include <cputally.h>
#include <libcgroup.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "node/cgroups.h"
#include "node/state_store.h"

namespace cputally {
namespace {

// A process as a job, in the hierarchy that the benchmark's argument names.
class OwnJob {
 public:
  explicit OwnJob(const benchmark::State& state, pid_t process = ::getpid()) {
    const char* config = "/run/cputally.yaml";
    replace_file(config, concat("journal: /run/journal\nhierarchy: v", state.range(0)), 0644)
        .or_else([](const Error& error) { throw std::runtime_error(error.message); });
    const cputally_options options{.size = sizeof options, .config_path = config};
    const cputally_job_info info{.size = sizeof info, .scheduler = "bench", .id = "1"};
    check(cputally_open(&options, &node_));
    check(cputally_job_open(node_, &info, &job_));
    check(cputally_job_attach(job_, process));
  }
  OwnJob(const OwnJob&) = delete;
  ~OwnJob() {
    cputally_job_end(job_, nullptr, &usage_);
    cputally_job_close(job_);
    cputally_close(node_);
  }

  void sample() { check(cputally_job_sample(job_, &usage_)); }
  static Source source() { return StateStore().load("bench-1.json").value()->sources.at(0); }

 private:
  static void check(int status) {
    if (status != CPUTALLY_OK) throw std::runtime_error(cputally_last_error());
  }

  cputally_node* node_ = nullptr;
  cputally_job* job_ = nullptr;
  cputally_usage usage_{.size = sizeof usage_};
};

void abi(benchmark::State& state) {
  OwnJob job(state);
  for ([[maybe_unused]] auto turn : state) job.sample();
}

void bare_pread(benchmark::State& state) {
  const OwnJob job(state);
  const Source source = OwnJob::source();
  const auto cgroups = Cgroups::of_this_machine().value();
  std::vector<Fd> files;
  for (const char* name : source.version == CgroupVersion::v1
                              ? std::vector{"/cpuacct.usage", "/cpuacct.stat"}
                              : std::vector{"/cpu.stat"}) {
    files.push_back(
        open_file(source.path + name, O_RDONLY, cgroups->get(source.version)->root()).value());
  }
  std::array<char, 1024> buffer;
  for ([[maybe_unused]] auto turn : state) {
    for (const Fd& file : files) {
      benchmark::DoNotOptimize(::pread(file.get(), buffer.data(), buffer.size(), 0));
    }
  }
}

// The same two files as a sample reads.
void libcgroup_stats(benchmark::State& state) {
  const OwnJob job(state);
  const std::string path = OwnJob::source().path;
  cgroup_init();
  for ([[maybe_unused]] auto turn : state) {
    void* handle = nullptr;
    cgroup_stat stat{};
    int status = cgroup_read_stats_begin("cpuacct", path.c_str(), &handle, &stat);
    while (status == 0) status = cgroup_read_stats_next(&handle, &stat);
    if (status != ECGEOF) return state.SkipWithError(cgroup_strerror(status));
    cgroup_read_stats_end(&handle);
    std::array<char, 32> usage;
    std::string file = "cpuacct.usage";
    status = cgroup_read_value_begin("cpuacct", path.c_str(), file.data(), &handle, usage.data(),
                                     usage.size());
    if (status != 0) return state.SkipWithError(cgroup_strerror(status));
    cgroup_read_value_end(&handle);
  }
}

// Open, attach, end, journal and close. After a pause the kernel makes the attach wait, unless the
// process moves itself.
void whole_life(benchmark::State& state) {
  const pid_t child = ::fork();
  if (child < 0) return state.SkipWithError("cannot fork");
  if (child == 0) ::_exit(::pause());
  for ([[maybe_unused]] auto turn : state) {
    state.PauseTiming();
    if (state.range(1) == 0) OwnJob{state, child};
    std::this_thread::sleep_for(std::chrono::milliseconds(state.range(1)));
    state.ResumeTiming();
    const OwnJob job(state, state.range(2) != 0 ? ::getpid() : child);
  }
  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, 0);
}

BENCHMARK(abi)->Arg(1)->Arg(2);
BENCHMARK(bare_pread)->Arg(1)->Arg(2);
BENCHMARK(libcgroup_stats)->Arg(1);
BENCHMARK(whole_life)->Args({2, 0, 0})->Args({2, 50, 0})->Args({2, 50, 1})->Iterations(10);

}  // namespace
}  // namespace cputally

BENCHMARK_MAIN();
