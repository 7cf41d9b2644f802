#include "core/errand.h"

#include <poll.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include "core/deadline.h"
#include "core/file.h"

namespace cputally {
namespace {

constexpr long kCloseRangeCall = 436;  // on every architecture; glibc 2.28 has no name for it

void close_all_but(int kept) {
  ::dup2(kept, 0);
  if (::syscall(kCloseRangeCall, 1U, ~0U, 0U) == 0) return;
  for (int fd = 1; fd < 4096; ++fd) ::close(fd);
}

[[noreturn]] void be_the_child(const Errand& errand, int answer) {
  if ((errand.clone_flags & CLONE_FILES) == 0) {
    close_all_but(answer);
    answer = 0;
  }
  ::signal(SIGALRM, SIG_DFL);
  sigset_t alarm_only;
  ::sigemptyset(&alarm_only);
  ::sigaddset(&alarm_only, SIGALRM);
  ::sigprocmask(SIG_UNBLOCK, &alarm_only, nullptr);
  ::alarm(60);
  const int code = errand.work();
  ::syscall(SYS_write, answer, &code, sizeof code);
  for (;;) ::syscall(SYS_exit_group, 0);
}

// Children that were not waited for. A host that lives long would otherwise collect zombies.
std::array<std::atomic<pid_t>, 64> stragglers;

void reap_stragglers(pid_t another) {
  for (std::atomic<pid_t>& slot : stragglers) {
    pid_t pid = slot.load();
    if (pid != 0 && ::waitpid(pid, nullptr, __WCLONE | WNOHANG) != 0) {
      slot.compare_exchange_strong(pid, 0);
    }
    pid = 0;
    if (another != 0 && slot.compare_exchange_strong(pid, another)) another = 0;
  }
}

}  // namespace

int run_errand(const Errand& errand) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return errno;
  const Fd from_child(ends[0]);
  const Fd to_parent(ends[1]);

  // The host's signal handlers must not run in the child.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
#ifdef __s390__
  const auto child = static_cast<pid_t>(::syscall(SYS_clone, 0L, errand.clone_flags, 0L, 0L, 0L));
#else
  const auto child = static_cast<pid_t>(::syscall(SYS_clone, errand.clone_flags, 0L, 0L, 0L, 0L));
#endif
  if (child == 0) be_the_child(errand, to_parent.get());
  int code = errno;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (child < 0) return code;

  const bool answered = await_descriptor(from_child.get(), POLLIN, after(errand.patience)) &&
                        ::read(from_child.get(), &code, sizeof code) == sizeof code;
  if (answered) TEMP_FAILURE_RETRY(::waitpid(child, nullptr, __WCLONE));
  reap_stragglers(answered ? 0 : child);
  return answered ? code : ETIMEDOUT;
}

}  // namespace cputally
