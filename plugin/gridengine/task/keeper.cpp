#include "plugin/gridengine/task/keeper.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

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

// Whatever the work does, the task's end is reported.
void run_apart(const std::function<void()>& work) {
  const pid_t child = ::fork();
  if (child == 0) {
    work();
    ::_exit(0);
  }
  int status = 0;
  if (child > 0 && !exits_in_time(child)) {
    ::kill(child, SIGKILL);
  } else if (child > 0 && ::waitpid(child, &status, 0) == child && status == 0) {
    return;
  }
  log_to_execd(LogLevel::warning,
               "a task's final reading failed or took too long; run cputally doctor");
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

void keep_shepherd(const char* path, char* const* arguments,
                   const std::function<void(pid_t)>& afterwards) {
  sigset_t all;
  sigset_t inherited;
  sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, &inherited);
  std::signal(SIGCHLD, SIG_DFL);
  // As the shepherd does, so that signals for the daemon's group spare the job.
  ::setpgid(0, 0);

  // With no room for one more process, this one becomes the shepherd and the task goes uncorrected.
  const pid_t shepherd = ::fork();
  if (shepherd <= 0) {
    ::sigprocmask(SIG_SETMASK, &inherited, nullptr);
    // Like sge_execd's own call, this runs a script that has no #! line.
    ::execvp(path, arguments);
    log_to_execd(LogLevel::error, fail_errno("cannot start ", path).value().message);
    ::_exit(1);
  }

  while (!has_exited(shepherd)) {
    const int signal = ::sigwaitinfo(&all, nullptr);
    if (signal > 0 && signal != SIGCHLD) ::kill(shepherd, signal);
  }
  run_apart([&] { afterwards(shepherd); });
  int status = 0;
  ::waitpid(shepherd, &status, 0);
  end_like(status);
}

}  // namespace cputally::gridengine
