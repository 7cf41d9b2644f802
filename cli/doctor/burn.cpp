// A known load, measured the way a job is.
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <ctime>

#include "cli/doctor/checks.h"
#include "node/job.h"

namespace cputally::cli {
namespace {

using std::chrono::milliseconds;

Nanos own_cpu_time() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + Nanos(now.tv_nsec);
}

// 0.2 s of arithmetic, then 0.1 s of having the kernel clear a buffer.
void burn_known_load() {
  volatile uint64_t sum = 0;
  while (own_cpu_time() < milliseconds(200)) {
    for (uint64_t i = 0; i < 200'000; ++i) sum = sum + i;
  }
  const Fd zeros(::open("/dev/zero", O_RDONLY | O_CLOEXEC));
  std::vector<char> buffer(size_t{1} << 20);
  while (own_cpu_time() < milliseconds(300)) {
    if (::read(zeros.get(), buffer.data(), buffer.size()) < 0) return;
  }
}

Nanos nanos_of(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

// An interrupt would leave the scratch cgroup behind, so it waits for the burn.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t held;
    ::sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) ::sigaddset(&held, signal);
    ::sigprocmask(SIG_BLOCK, &held, &usual_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  ~SignalsHeld() { ::sigprocmask(SIG_SETMASK, &usual_, nullptr); }

 private:
  sigset_t usual_{};
};

struct Burn {
  CpuTime read;
  CpuTime own_account;
};

Result<Burn> burn_in_scratch_group(Node& node) {
  const SignalsHeld held;
  const auto job = Job::open(node, {.info = {.scheduler = "doctor", .id = concat(::getpid())},
                                    .placement = Placement::transient});
  if (!job) return pass(job);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("cannot make a pipe");
  const Fd awaited(ends[0]);
  Fd go(ends[1]);
  std::signal(SIGCHLD, SIG_DFL);  // a parent that ignores it passes that on
  const pid_t child = ::fork();
  if (child < 0) return fail_errno("cannot start a process");
  if (child == 0) {
    go = {};
    if (char byte = 0; ::read(awaited.get(), &byte, 1) == 1) burn_known_load();
    ::_exit(0);
  }
  const Status started =
      (*job)->attach(child).and_then([&] { return write_all(go.get(), "g", "a pipe"); });
  go = {};
  rusage account{};
  ::wait4(child, nullptr, 0, &account);
  const auto usage = (*job)->end();
  (*job)->close();
  if (!started) return pass(started);
  if (!usage) return pass(usage);
  return Burn{usage->time, {nanos_of(account.ru_utime), nanos_of(account.ru_stime)}};
}

std::string both_parts(const CpuTime& time) {
  return fmt::format("{:.3f} + {:.3f} s", to_seconds(time.user), to_seconds(time.system));
}

}  // namespace

Findings check_burn(const std::optional<std::string>& config_path) {
  const auto node = Node::open({.config_path = config_path, .state_directory = std::nullopt});
  if (!node) return {};
  const auto burn = burn_in_scratch_group(**node);
  if (!burn && ::geteuid() != 0) {
    return {{Verdict::warning, "not tried: a scratch cgroup needs root", "sudo cputally doctor"}};
  }
  if (!burn) {
    std::string_view cause = burn.error().message;
    if (cause.starts_with("job ")) take_until(cause, ':');
    return {{Verdict::failure, std::string(trim(cause)), "findmnt -t cgroup,cgroup2"}};
  }
  // The process used a little before it was attached, and more so under emulation. The split is
  // sampled at ticks of up to 10 ms.
  const bool agrees =
      std::chrono::abs(burn->read.total() - burn->own_account.total()) < milliseconds(30) &&
      std::chrono::abs(burn->read.system - burn->own_account.system) < milliseconds(60);
  const std::string text =
      concat("user + system ", both_parts(burn->own_account), " read as ", both_parts(burn->read));
  if (agrees) return {{Verdict::ok, text}};
  return {{Verdict::failure, text, "cputally doctor --capture node.tar.gz  # for a bug report"}};
}

}  // namespace cputally::cli
