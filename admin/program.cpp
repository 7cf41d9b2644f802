#include "admin/program.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "core/file.h"

namespace cputally::admin {
namespace {

constexpr size_t kOutputLimit = 256 << 20;

// Standard input, output and error. Files in memory cannot fill up and block, as pipes can.
using Streams = std::array<Fd, 3>;

Result<pid_t> spawn_program(const Invocation& invocation, const Streams& streams) {
  std::vector<char*> arguments;
  arguments.reserve(invocation.arguments.size() + 1);
  for (const auto& word : invocation.arguments) arguments.push_back(const_cast<char*>(word.data()));
  arguments.push_back(nullptr);

  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.push_back(*entry);
  for (const std::string& setting : invocation.environment) {
    const std::string name = setting.substr(0, setting.find('=') + 1);
    std::erase_if(environment, [&](std::string_view entry) { return entry.starts_with(name); });
    environment.push_back(const_cast<char*>(setting.data()));
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; ++fd) {
    ::posix_spawn_file_actions_adddup2(&actions, streams[fd].get(), fd);
  }
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(),
                                   environment.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return fail_with(error, "cannot run ", arguments[0]);
  return child;
}

Result<int> await_program(pid_t child, const Invocation& invocation) {
  using namespace std::chrono_literals;
  const auto end = std::chrono::steady_clock::now() + invocation.deadline;
  for (auto pause = 1ms; std::chrono::steady_clock::now() < end;
       pause = std::min(pause + 1ms, 50ms)) {
    int status = 0;
    const pid_t ended = ::waitpid(child, &status, WNOHANG);
    if (ended < 0) return fail_errno("cannot wait for ", invocation.arguments[0]);
    if (ended > 0) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    std::this_thread::sleep_for(pause);
  }
  ::kill(-child, SIGKILL);
  ::waitpid(child, nullptr, 0);
  return Failure(Error{concat(invocation.arguments[0], " gave no answer in ",
                              invocation.deadline.count(), " ms: is its server up?"),
                       ETIMEDOUT});
}

Result<std::string> captured(const Fd& stream) {
  return read_file(concat("/proc/self/fd/", stream.get()), kOutputLimit);
}

}  // namespace

Result<Outcome> run_program(const Invocation& invocation) {
  Streams streams;
  for (Fd& stream : streams) {
    stream = Fd(::memfd_create("cputally", MFD_CLOEXEC));
    if (!stream) return fail_errno("cannot run ", invocation.arguments.at(0));
  }
  const Status given = write_all(streams[0].get(), invocation.input, "a program's input");
  if (!given) return pass(given);
  ::lseek(streams[0].get(), 0, SEEK_SET);

  const auto child = spawn_program(invocation, streams);
  if (!child) return pass(child);
  const auto status = await_program(*child, invocation);
  if (!status) return pass(status);
  auto output = captured(streams[1]);
  if (!output) return pass(output);
  auto errors = captured(streams[2]);
  if (!errors) return pass(errors);
  return Outcome{*status, std::move(*output), std::move(*errors)};
}

Result<std::string> output_of(const Invocation& invocation) {
  auto outcome = run_program(invocation);
  if (!outcome) return pass(outcome);
  if (outcome->status == 0) return std::move(outcome->output);
  std::string complaint(trim(outcome->errors.empty() ? outcome->output : outcome->errors));
  std::ranges::replace(complaint, '\n', ' ');
  return fail(invocation.arguments[0], " ended with status ", outcome->status,
              complaint.empty() ? "" : ": ", complaint.substr(0, 400));
}

std::optional<std::string> find_program(const std::string& name, std::vector<std::string> folders) {
  const char* path = std::getenv("PATH");
  for (std::string_view rest = path != nullptr ? path : ""; !rest.empty();) {
    folders.emplace_back(take_until(rest, ':'));
  }
  for (const std::string& folder : folders) {
    std::string candidate = concat(folder, '/', name);
    struct stat status {};
    if (!folder.empty() && ::stat(candidate.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        ::access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::string shell_quoted(std::string_view word) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == word.npos) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace cputally::admin
