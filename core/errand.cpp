#include "core/errand.h"

#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "core/worker.h"

namespace cputally {
namespace {

constexpr long kCloseRangeCall = 436;  // on every architecture; glibc 2.28 has no name for it

// ThreadSanitizer takes every clone for a fork.
#ifdef __SANITIZE_THREAD__
constexpr int kShareMemory = 0;
#else
constexpr int kShareMemory = CLONE_VM;
#endif

void close_all() {
  if (::syscall(kCloseRangeCall, 0U, ~0U, 0U) == 0) return;
  for (int fd = 0; fd < 4096; ++fd) ::close(fd);
}

int be_the_child(void* argument) {
  const Errand& errand = *static_cast<const Errand*>(argument);
  if ((errand.clone_flags & CLONE_FILES) == 0) close_all();
  ::signal(SIGALRM, SIG_DFL);
  sigset_t alarm_only;
  ::sigemptyset(&alarm_only);
  ::sigaddset(&alarm_only, SIGALRM);
  ::sigprocmask(SIG_UNBLOCK, &alarm_only, nullptr);
  ::alarm(60);
  return errand.work();
}

// Copying a daemon's memory would cost more than the errand. So the child runs in it, with the
// calling thread's stack and errno, and that thread does nothing else until the child has ended.
int host_the_child(Errand& errand) {
  alignas(16) std::array<char, size_t{256} * 1024> stack;
  const pid_t child =
      ::clone(be_the_child, stack.end(), kShareMemory | errand.clone_flags, &errand);
  if (child < 0) return errno;
  int status = 0;
  while (::syscall(SYS_wait4, child, &status, __WCLONE, nullptr) < 0) {
    if (errno != EINTR) return errno;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

}  // namespace

int run_errand(Errand errand) {
  const auto code = std::make_shared<int>();
  const std::chrono::milliseconds patience = errand.patience;
  const Status ran = Worker().run(
      [code, errand = std::move(errand)]() mutable { *code = host_the_child(errand); }, patience);
  return ran ? *code : ran.error().code;
}

}  // namespace cputally
