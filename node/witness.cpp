#include "node/witness.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace cputally {
namespace {

// A scheduler signals a job's processes one after the other, and may reach us first.
constexpr timespec kStraggler{.tv_nsec = 10'000'000};
constexpr int kAnswerMilliseconds = 500;

struct Question {
  unsigned serial = 0;
  int signal = 0;
  pid_t sender = 0;
  bool was_seen = false;
};

// Whoever signals us by name must not reach the witness too, or the command would get nothing.
void drop_our_name() {
  ::prctl(PR_SET_NAME, "witness");
  const auto command_line = read_file("/proc/self/cmdline", 64 << 20);
  if (command_line) std::memset(program_invocation_name, 0, command_line->size());
  ::prctl(PR_SET_DUMPABLE, 0);
}

[[noreturn]] void answer_questions(int line) {
  drop_our_name();
  for (Question question; ::read(line, &question, sizeof question) == sizeof question;) {
    sigset_t only;
    ::sigemptyset(&only);
    ::sigaddset(&only, question.signal);
    siginfo_t signal{};
    question.was_seen =
        ::sigtimedwait(&only, &signal, &kStraggler) > 0 && signal.si_pid == question.sender;
    ::send(line, &question, sizeof question, MSG_NOSIGNAL);
  }
  ::_exit(0);
}

}  // namespace

sigset_t every_signal() {
  sigset_t all;
  ::sigfillset(&all);
  return all;
}

std::optional<Witness> Witness::start(std::initializer_list<int> descriptors) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return {};
  Witness witness;
  witness.line_ = Fd(ends[0]);
  const Fd far_end(ends[1]);
  witness.pid_ = ::fork();
  if (witness.pid_ < 0) return {};
  if (witness.pid_ > 0) return witness;

  for (const int descriptor : descriptors) ::close(descriptor);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, ends[0]}) {
    if (descriptor != far_end.get()) ::close(descriptor);
  }
  answer_questions(far_end.get());
}

bool Witness::saw(const siginfo_t& signal) {
  Question question{.serial = ++questions_, .signal = signal.si_signo, .sender = signal.si_pid};
  if (::send(line_.get(), &question, sizeof question, MSG_NOSIGNAL | MSG_DONTWAIT) < 0) {
    return false;
  }
  pollfd line{.fd = line_.get(), .events = POLLIN};
  while (::poll(&line, 1, kAnswerMilliseconds) > 0 &&
         ::read(line.fd, &question, sizeof question) == sizeof question) {
    if (question.serial == questions_) return question.was_seen;
  }
  return false;
}

void Witness::dismiss() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(std::exchange(pid_, 0), nullptr, 0);
}

}  // namespace cputally
