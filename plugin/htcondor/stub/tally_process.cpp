#include "plugin/htcondor/stub/tally_process.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "plugin/htcondor/names.h"

namespace cputally::htcondor {
namespace {

[[noreturn]] void become_tally(std::vector<std::string>& arguments, int line) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Its core would be taken for the job's.
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  const int kept = ::fcntl(line, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int nowhere = ::open("/dev/null", O_WRONLY);
  ::dup2(nowhere, STDOUT_FILENO);
  ::dup2(nowhere, STDERR_FILENO);
  ::dup2(kept, STDIN_FILENO);

  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with("_CONDOR_")) environment.push_back(*entry);
  }
  environment.push_back(nullptr);
  ::execve(words[0], words.data(), environment.data());
  ::_exit(1);
}

}  // namespace

Result<TallyProcess> TallyProcess::start(std::vector<std::string> arguments) {
  TallyProcess tally;
  tally.program_ = arguments[0];
  std::array<int, 2> ends{};
  if (::access(tally.program_.c_str(), X_OK) != 0 ||
      ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return fail_errno("cannot run ", tally.program_);
  }
  tally.line_ = Fd(ends[0]);
  const Fd far_end(ends[1]);
  tally.pid_ = ::fork();
  if (tally.pid_ < 0) return fail_errno("cannot run ", tally.program_);
  if (tally.pid_ == 0) become_tally(arguments, far_end.get());
  return tally;
}

bool TallyProcess::hear(Deadline deadline) {
  char word = 0;
  if (!await_descriptor(line_.get(), POLLIN, deadline)) return false;
  ssize_t length = ::read(line_.get(), &word, 1);
  // A peer that closes with our message unread is reported ahead of what it said.
  if (length < 0 && errno == ECONNRESET) length = ::read(line_.get(), &word, 1);
  is_done_ |= word == kDone;
  return length == 1;
}

void TallyProcess::tell(const void* message, size_t size) {
  if (!is_done_) ::send(line_.get(), message, size, MSG_NOSIGNAL | MSG_DONTWAIT);
}

Status TallyProcess::finish(Deadline deadline) {
  while (!is_done_ && hear(deadline)) {
  }
  const bool has_hung = !is_done_ && std::chrono::steady_clock::now() >= deadline;
  // The pid is ours only while it has not been waited for. It must be gone before we are: a starter
  // that finds a process left in the job's cgroup sleeps for a second.
  if (::waitpid(pid_, nullptr, WNOHANG) == 0) {
    ::kill(pid_, SIGKILL);
    // Only a process that is stuck in the kernel keeps its socket open after that.
    if (await_descriptor(line_.get(), POLLRDHUP, after(std::chrono::milliseconds(100)))) {
      ::waitpid(pid_, nullptr, 0);
    }
  }
  if (is_done_) return {};
  return fail(program_, has_hung ? " did not answer" : " failed", "; run cputally doctor");
}

}  // namespace cputally::htcondor
