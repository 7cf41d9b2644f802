#include "node/child.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "core/rusage.h"

namespace cputally {
namespace {

constexpr int kNotFound = 127;
constexpr int kNotRunnable = 126;

void suffer(int signal) {
  sigset_t only;
  ::sigemptyset(&only);
  ::sigaddset(&only, signal);
  ::signal(signal, SIG_DFL);
  ::kill(::getpid(), signal);
  ::sigprocmask(SIG_UNBLOCK, &only, nullptr);
  ::sigprocmask(SIG_BLOCK, &only, nullptr);
}

bool is_news_of_a_child(const siginfo_t& signal) {
  return signal.si_signo == SIGCHLD && signal.si_code > 0;
}

}  // namespace

// Until it execs, the child runs in our memory, as with posix_spawn: a copy takes time, and undoing
// it would count as the command's time.
struct Child::Cradle {
  Launch launch;
  int gate = -1;
  int our_gate = -1;
  // What the command must inherit from our caller and not from us.
  sigset_t mask{};
  struct sigaction on_child {};
  // For a script without #!, execvp builds a new list of arguments here.
  alignas(16) std::array<char, size_t{4} << 20> stack;

  void hold_back_signals() {
    const sigset_t all = every_signal();
    ::sigprocmask(SIG_SETMASK, &all, &mask);
    // Were SIGCHLD ignored, the command's status would be thrown away.
    const struct sigaction by_default {};
    ::sigaction(SIGCHLD, &by_default, &on_child);
  }

  void restore_signals() const {
    ::sigaction(SIGCHLD, &on_child, nullptr);
    ::sigprocmask(SIG_SETMASK, &mask, nullptr);
  }

  // It shares our errno, so nothing that can fail comes before we are waiting for it.
  static int become_command(void* cradle) {
    const Cradle& own = *static_cast<Cradle*>(cradle);
    ::close(own.our_gate);
    // SIGKILL cannot be passed on in any other way.
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (own.launch.own_session) ::setsid();
    char go = 0;
    if (::read(own.gate, &go, 1) != 1) return kNotRunnable;
    own.restore_signals();
    (own.launch.search ? ::execvp : ::execv)(own.launch.arguments[0], own.launch.arguments);
    const int code = errno;
    ::send(own.gate, &code, sizeof code, MSG_NOSIGNAL);
    return exit_code_for(code);
  }
};

Result<Child> Child::hold(const Launch& launch) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return fail_errno("cannot start ", launch.arguments[0]);
  }
  Child child;
  child.gate_ = Fd(ends[0]);
  const Fd far_end(ends[1]);
  child.cradle_.reset(new Cradle);  // not make_shared, which would touch all of the stack
  Cradle& cradle = *child.cradle_;
  cradle.launch = launch;
  cradle.gate = far_end.get();
  cradle.our_gate = child.gate_.get();
  cradle.hold_back_signals();
  child.pid_ = ::clone(Cradle::become_command, cradle.stack.end(), CLONE_VM | SIGCHLD, &cradle);
  if (child.pid_ < 0) {
    const int code = errno;
    cradle.restore_signals();
    return fail_with(code, "cannot start ", launch.arguments[0]);
  }
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (!launch.own_session) child.witness_ = Witness::start({child.gate_.get(), far_end.get()});
  return child;
}

int Child::release() {
  const Fd gate = std::move(gate_);
  int code = 0;
  ::send(gate.get(), "", 1, MSG_NOSIGNAL);
  return ::read(gate.get(), &code, sizeof code) == sizeof code ? code : 0;
}

// Collects all that have ended, and tells whether the command is among them.
bool Child::reap(ChildExit& ended) {
  bool has_ended = false;
  int status = 0;
  rusage used{};
  for (pid_t pid = 0; (pid = ::wait4(-1, &status, WNOHANG | WUNTRACED | WCONTINUED, &used)) > 0;) {
    const bool is_over = WIFEXITED(status) || WIFSIGNALED(status);
    if (is_over) ended.waited += cpu_time_of(used);
    if (is_over && pid == witness_pid()) witness_->forget();
    if (pid != pid_) continue;
    is_stopped_ = WIFSTOPPED(status);
    has_ended = is_over;
    ended.status = status;
  }
  return has_ended;
}

void Child::pass_on(const siginfo_t& signal) {
  const int number = signal.si_signo;
  if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) stop_asked_ = number;
  if (number == SIGCONT) stop_asked_ = 0;
  const bool went_to_group = witness_ && witness_->saw(signal);
  if (went_to_group && ::getpgid(pid_) == ::getpgrp()) return;
  if (signal.si_code == SI_QUEUE) {
    ::sigqueue(pid_, number, signal.si_value);
  } else {
    ::kill(pid_, number);
  }
}

ChildExit Child::wait() {
  const sigset_t all = every_signal();
  ChildExit ended;
  while (!reap(ended)) {
    // A shell learns of Ctrl-Z by our stopping. If only the command was stopped, whoever continues
    // it would not continue us.
    if (is_stopped_ && stop_asked_ != 0) suffer(std::exchange(stop_asked_, 0));
    siginfo_t signal{};
    if (::sigwaitinfo(&all, &signal) > 0 && !is_news_of_a_child(signal)) pass_on(signal);
  }
  if (witness_) witness_->dismiss();
  return ended;
}

int exit_code_for(int code) { return code == ENOENT ? kNotFound : kNotRunnable; }

void end_as(int status) {
  if (WIFEXITED(status)) ::_exit(WEXITSTATUS(status));
  ::prctl(PR_SET_DUMPABLE, 0);
  suffer(WTERMSIG(status));
  // The first process of a PID namespace cannot kill itself.
  ::_exit(128 + WTERMSIG(status));
}

}  // namespace cputally
