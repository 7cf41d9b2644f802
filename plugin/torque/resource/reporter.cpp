#include "reporter.h"

#include <dirent.h>
#include <spawn.h>
#include <sys/socket.h>

#include <climits>
#include <csignal>

#include "../common/mom_log.h"
#include "../common/protocol.h"

namespace cputally::torque {
namespace {

// pbs_mom does nothing else while it waits.
constexpr timeval kPatience{.tv_sec = 1, .tv_usec = 500'000};
// A program that dies makes pbs_mom call us again at once.
constexpr std::chrono::seconds kRestAfterExit(2);
constexpr std::chrono::seconds kRestAfterHang(60);

// A child that kept pbs_mom's listening sockets would stop the next pbs_mom from starting.
void close_inherited(posix_spawn_file_actions_t& actions) {
  DIR* open_files = ::opendir("/proc/self/fd");
  if (open_files == nullptr) return;
  while (const dirent* entry = ::readdir(open_files)) {
    const auto fd = static_cast<int>(std::strtol(entry->d_name, nullptr, 10));
    if (fd > STDERR_FILENO) ::posix_spawn_file_actions_addclose(&actions, fd);
  }
  ::closedir(open_files);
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

bool Reporter::start(const std::string& program, const std::string& home) {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return false;
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    ::setsockopt(ends[0], SOL_SOCKET, option, &kPatience, sizeof kPatience);
  }
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  close_inherited(actions);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t none;
  ::sigemptyset(&none);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  const char* arguments[] = {program.c_str(), kServe, home.c_str(), nullptr};
  const bool started = ::posix_spawn(&pid_, program.c_str(), &actions, &attributes,
                                     const_cast<char**>(arguments), environ) == 0;
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(ends[1]);
  if (!started) ::close(ends[0]);
  socket_ = started ? ends[0] : -1;
  return started;
}

// Hangs up on any fault.
std::optional<std::string> Reporter::exchange(const std::string& question) {
  char answer[512];
  errno = 0;
  if (::send(socket_, question.data(), question.size(), MSG_NOSIGNAL) ==
      static_cast<ssize_t>(question.size())) {
    const ssize_t length = ::recv(socket_, answer, sizeof answer, 0);
    if (length > 0 && answer[length - 1] == '\n') return std::string(answer, length - 1);
  }
  // Only while it holds its end is the pid surely still its own: pbs_mom reaps every child.
  timed_out_ = errno == EAGAIN;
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
