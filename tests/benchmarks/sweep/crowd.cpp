// sweep_crowd plugin|stock JOBS PROCESSES: fills a private node with sleeping jobs, either as a
// plugin of ours would or in Slurm's own v2 layout. Creates ./ready, and stays until it is killed.
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "node/job.h"

namespace cputally {
namespace {

// They share our memory, so that ten thousand of them cost little.
pid_t start_sleeper() {
  constexpr size_t kStack = 16384;
  static std::vector<std::unique_ptr<char[]>> stacks;
  const auto sleep = [](void*) {
    ::syscall(SYS_setuid, 65534);
    return static_cast<int>(::syscall(SYS_ppoll, nullptr, 0, nullptr, nullptr, 0));
  };
  char* stack = stacks.emplace_back(new char[kStack]).get();
  return ::clone(sleep, stack + kStack, CLONE_VM | CLONE_FILES | SIGCHLD, nullptr);
}

Status start_stock_job(Node& node, int number, int processes) {
  const Hierarchy& hierarchy = *node.cgroups().all().front();
  const std::string step = concat("system.slice/slurmstepd.scope/job_", number, "/step_batch");
  Status done = hierarchy.create(step + "/user/task_0");
  for (int i = 0; done && i < processes; ++i) {
    done = hierarchy.attach(step + "/user/task_0", start_sleeper());
  }
  return done;
}

Status start_plugin_job(Node& node, int number, int processes) {
  const auto job = Job::open(node, {.info = {"slurm", concat(number), "batch", "0", "nobody",
                                             "nogroup", "physics", "normal", "simulation", 4, 1},
                                    .keeper_pid = ::getpid()});
  if (!job) return pass(job);
  Status done;
  for (int i = 0; done && i < processes; ++i) done = (*job)->attach(start_sleeper());
  return done;
}

Status fill_node(std::string_view kind, int jobs, int processes) {
  const auto node = Node::open({.config_path = "/dev/null"});
  if (!node) return pass(node);
  const auto start = kind == "stock" ? start_stock_job : start_plugin_job;
  for (int number = 0; number < jobs; ++number) {
    if (Status started = start(**node, 4'000'000 + number, processes); !started) return started;
  }
  return replace_file("ready", "", 0644);
}

}  // namespace
}  // namespace cputally

int main(int argc, char** argv) {
  using cputally::parse_number;
  if (argc != 4) return 2;
  const auto filled = cputally::fill_node(argv[1], parse_number<int>(argv[2]).value_or(0),
                                          parse_number<int>(argv[3]).value_or(0));
  if (filled) return ::pause();
  std::fprintf(stderr, "%s\n", filled.error().message.c_str());
  return 1;
}
