#include "reporter.h"

#include <dirent.h>
#include <sys/socket.h>

#include <climits>
#include <csignal>
#include <vector>

#include "../common/mom_log.h"
#include "../common/protocol.h"
#include "core/deadline.h"

namespace cputally::torque {
namespace {

// pbs_mom does nothing else while it waits.
constexpr std::chrono::milliseconds kPatience(1500);
// A program that dies makes pbs_mom call us again at once.
constexpr std::chrono::seconds kRestAfterExit(2);
constexpr std::chrono::seconds kRestAfterHang(60);

// A child that kept pbs_mom's listening sockets would stop the next pbs_mom from starting.
std::vector<int> inherited_descriptors() {
  std::vector<int> descriptors;
  DIR* open_files = ::opendir("/proc/self/fd");
  if (open_files == nullptr) return descriptors;
  while (const dirent* entry = ::readdir(open_files)) {
    const auto fd = static_cast<int>(std::strtol(entry->d_name, nullptr, 10));
    if (fd > STDERR_FILENO) descriptors.push_back(fd);
  }
  ::closedir(open_files);
  return descriptors;
}

struct Origin {
  std::string program;
  std::string home;
};

std::optional<Origin> origin_of_run(const std::string& job) {
  const int fd = ::open((kRunDirectory + ("/" + job)).c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return std::nullopt;
  char buffer[2 * PATH_MAX];
  const std::string_view text(buffer, std::max<ssize_t>(::read(fd, buffer, sizeof buffer), 0));
  ::close(fd);
  const size_t first = text.find('\n');
  const size_t second = text.find('\n', first + 1);
  if (!text.starts_with('/') || second == std::string_view::npos) return std::nullopt;
  return Origin{std::string(text.substr(0, first)),
                std::string(text.substr(first + 1, second - first - 1))};
}

}  // namespace

// Not posix_spawn, which waits for the exec: the program may be on a file server that is down.
bool Reporter::start(const std::string& program, const std::string& home) {
  const char* arguments[] = {program.c_str(), kServe, home.c_str(), nullptr};
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return false;
  const std::vector<int> inherited = inherited_descriptors();
  pid_ = ::fork();
  if (pid_ == 0) {
    ::dup2(ends[1], STDIN_FILENO);
    ::dup2(ends[1], STDOUT_FILENO);
    for (const int fd : inherited) ::close(fd);
    ::setpgid(0, 0);
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::execv(arguments[0], const_cast<char**>(arguments));
    ::_exit(1);
  }
  ::close(ends[1]);
  if (pid_ < 0) {
    ::close(ends[0]);
    return false;
  }
  ::setpgid(pid_, pid_);  // too, in case it is killed before it has run
  socket_ = ends[0];
  return true;
}

// Hangs up on any fault.
std::optional<std::string> Reporter::exchange(const std::string& question) {
  const Deadline deadline = after(kPatience);
  std::string_view unsent = question;
  for (;;) {
    timed_out_ = !await_descriptor(socket_, unsent.empty() ? POLLIN : POLLOUT, deadline);
    if (timed_out_) break;
    if (unsent.empty()) {
      char answer[512];
      const ssize_t length = ::recv(socket_, answer, sizeof answer, MSG_DONTWAIT);
      if (length > 0 && answer[length - 1] == '\n') return std::string(answer, length - 1);
      break;
    }
    const ssize_t sent = ::send(socket_, unsent.data(), unsent.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent <= 0) break;
    unsent.remove_prefix(sent);
  }
  // Only while it holds its end is the pid surely still its own: pbs_mom reaps every child.
  if (timed_out_) ::kill(-pid_, SIGKILL);
  ::close(socket_);
  socket_ = -1;
  return std::nullopt;
}

std::optional<std::string> Reporter::ask(const std::string& job, const std::string& question) {
  timed_out_ = false;
  if (socket_ >= 0) {
    if (auto answer = exchange(question)) return answer;
  }
  const auto origin = origin_of_run(job);
  if (!origin || std::chrono::steady_clock::now() < next_start_) return std::nullopt;
  // It leaves by itself when it has been idle, so a closed line is no fault.
  if (!timed_out_ && start(origin->program, origin->home)) {
    if (auto answer = exchange(question)) return answer;
  }
  if (timed_out_ || job != complained_of_) {
    log_to_mom(origin->home, job,
               origin->program + (timed_out_ ? " hangs" : " is missing or fails") +
                   ", so resources_used gets no figure. Run cputally doctor.");
  }
  complained_of_ = job;
  next_start_ = std::chrono::steady_clock::now() + (timed_out_ ? kRestAfterHang : kRestAfterExit);
  return std::nullopt;
}

}  // namespace cputally::torque
