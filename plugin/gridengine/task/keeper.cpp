#include "plugin/gridengine/task/keeper.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <functional>

#include "plugin/gridengine/task/spool.h"

namespace cputally::gridengine {
namespace {

sigset_t set_of_signal(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

// Without reaping it.
bool has_exited(pid_t child) {
  siginfo_t info{};
  return ::waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool exits_in_time(pid_t child) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(1500);
  const sigset_t child_signal = set_of_signal(SIGCHLD);
  while (!has_exited(child)) {
    const auto left = std::chrono::nanoseconds(deadline - Clock::now()).count();
    if (left <= 0) return false;
    const timespec wait{.tv_sec = left / std::nano::den, .tv_nsec = left % std::nano::den};
    ::sigtimedwait(&child_signal, nullptr, &wait);
  }
  return true;
}

// Whatever the work does, the task goes on. False if it said so, crashed or overran.
bool run_apart(const char* step, const std::function<bool()>& work) {
  const pid_t child = ::fork();
  if (child == 0) ::_exit(work() ? 0 : 1);
  int status = 0;
  if (child > 0 && !exits_in_time(child)) {
    ::kill(child, SIGKILL);
  } else if (child > 0 && ::waitpid(child, &status, 0) == child && WIFEXITED(status)) {
    return status == 0;
  }
  log_to_execd(LogLevel::warning,
               concat("a task's ", step, " crashed or took too long; run cputally doctor"));
  return false;
}

[[noreturn]] void become_shepherd(const char* path, char* const* arguments, const sigset_t& mask) {
  ::sigprocmask(SIG_SETMASK, &mask, nullptr);
  // Like sge_execd's own call, this runs a script that has no #! line.
  ::execvp(path, arguments);
  log_to_execd(LogLevel::error, fail_errno("cannot start ", path).value().message);
  ::_exit(1);
}

// A child that is in the task's cgroup before it calls `start`; nothing if that cannot be had.
std::optional<pid_t> start_measured(const Tally& tally, const std::function<void()>& start) {
  std::array<int, 2> gate{};
  if (::pipe2(gate.data(), O_CLOEXEC) != 0) return std::nullopt;
  const pid_t child = ::fork();
  if (child == 0) {
    ::close(gate[1]);
    char go = 0;
    if (::read(gate[0], &go, 1) == 1) start();
    ::_exit(1);
  }
  const bool began = child > 0 && run_apart("first reading", [&] { return tally.begin(child); }) &&
                     ::write(gate[1], "", 1) == 1;
  for (const int end : gate) ::close(end);
  if (began) return child;
  if (child > 0) {
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
  }
  return std::nullopt;
}

void relay_signals(pid_t shepherd, const sigset_t& all, const Tally& tally) {
  const unsigned sample_seconds = Tally::needs_samples(shepherd) ? 120 : 0;
  ::alarm(sample_seconds);
  while (!has_exited(shepherd)) {
    const int signal = ::sigwaitinfo(&all, nullptr);
    if (signal == SIGALRM) {
      run_apart("sample", [&] { return tally.sample(), true; });
      ::alarm(sample_seconds);
    } else if (signal > 0 && signal != SIGCHLD) {
      ::kill(shepherd, signal);
    }
  }
}

[[noreturn]] void end_like(int status) {
  if (WIFSIGNALED(status)) {
    // A core of ours would replace the shepherd's.
    const rlimit no_core{};
    ::setrlimit(RLIMIT_CORE, &no_core);
    const sigset_t fatal = set_of_signal(WTERMSIG(status));
    std::signal(WTERMSIG(status), SIG_DFL);
    ::sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
    std::raise(WTERMSIG(status));
  }
  ::_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

}  // namespace

void keep_shepherd(const char* path, char* const* arguments, const Tally& tally) {
  sigset_t all;
  sigset_t inherited;
  sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, &inherited);
  std::signal(SIGCHLD, SIG_DFL);
  // As the shepherd does, so that signals for the daemon's group spare the job.
  ::setpgid(0, 0);

  const auto shepherd = start_measured(tally, [&] { become_shepherd(path, arguments, inherited); });
  if (!shepherd) become_shepherd(path, arguments, inherited);

  relay_signals(*shepherd, all, tally);
  // Before it is reaped, while /proc still shows its cgroup.
  run_apart("final reading", [&] { return tally.end(*shepherd), true; });
  int status = 0;
  ::waitpid(*shepherd, &status, 0);
  end_like(status);
}

}  // namespace cputally::gridengine
