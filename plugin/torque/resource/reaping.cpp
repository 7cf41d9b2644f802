#include "reaping.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>

namespace cputally::torque {
namespace {

enum class Hold { no, yes, spent };

// Until each is reaped. Only pbs_mom's main thread reports and reaps.
std::map<pid_t, Hold>* shells = nullptr;

bool must_wait_a_round(pid_t child) {
  const auto shell = shells->find(child);
  if (shell == shells->end()) return false;
  if (shell->second == Hold::yes) {
    shell->second = Hold::spent;
    return true;
  }
  shells->erase(shell);
  return false;
}

}  // namespace

void hold_shell(pid_t shell, bool needs_reading) {
  siginfo_t child{};
  if (::waitid(P_PID, shell, &child, WEXITED | WNOHANG | WNOWAIT) != 0) return;  // not ours to reap
  if (shells == nullptr) shells = new std::map<pid_t, Hold>;
  Hold& hold = (*shells)[shell];
  if (hold != Hold::spent) hold = needs_reading ? Hold::yes : Hold::no;
}

}  // namespace cputally::torque

extern "C" [[gnu::visibility("default")]] pid_t waitpid(pid_t pid, int* status, int options) {
  siginfo_t child{};
  if (pid == -1 && options == WNOHANG && cputally::torque::shells != nullptr &&
      ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0) {
    if (child.si_pid == 0) return 0;
    if (cputally::torque::must_wait_a_round(child.si_pid)) {
      ::kill(::getpid(), SIGCHLD);  // for the next round
      return 0;
    }
    pid = child.si_pid;
  }
  return ::wait4(pid, status, options, nullptr);
}
