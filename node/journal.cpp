#include "node/journal.h"

#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "core/errand.h"

namespace cputally {
namespace {

using JournalJson = nlohmann::ordered_json;

std::string iso_time(WallTime time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day day(midnight);
  const auto ms = static_cast<int>((time - midnight).count());
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02d.%03dZ",
                static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                static_cast<unsigned>(day.day()), ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60,
                ms % 1000);
  return text.data();
}

JournalJson or_null(const std::string& text) {
  return text.empty() ? JournalJson() : JournalJson(text);
}

template <class T>
JournalJson or_null(const std::optional<T>& value) {
  return value ? JournalJson(*value) : JournalJson();
}

// The two below run in an errand's child, and return an errno.

// The file is opened for each line, so logrotate needs no signal.
int append_line(const std::vector<std::string>& directories, const char* path,
                std::string_view framed) {
  ::umask(0);
  for (const std::string& directory : directories) ::mkdir(directory.c_str(), 0755);
  const int file =
      ::open(path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  struct stat status {};
  if (file < 0 || ::fstat(file, &status) != 0) return errno;
  // A user who can write in its directory could have planted it, or linked it to another file.
  if (!S_ISREG(status.st_mode) || status.st_nlink > 1 || status.st_uid != ::geteuid()) return EPERM;
  if ((status.st_mode & S_IRWXO) != 0) ::fchmod(file, status.st_mode & (S_IRWXU | S_IRWXG));

  ::flock(file, LOCK_EX);  // O_APPEND alone is not atomic on NFS
  const off_t size = ::lseek(file, 0, SEEK_END);
  char last = '\n';
  if (size > 0 && ::pread(file, &last, 1, size - 1) < 0) return errno;
  if (last == '\n') framed.remove_prefix(1);  // otherwise a crash left half a line
  const ssize_t written = ::write(file, framed.data(), framed.size());
  if (written == static_cast<ssize_t>(framed.size())) return ::close(file) == 0 ? 0 : errno;
  if (written < 0) return errno;
  return ::ftruncate(file, size) == 0 ? ENOSPC : errno;
}

// syslog() would take the host daemon's name and locks.
int send_to_syslog(std::string_view message) {
  const sockaddr_un address{.sun_family = AF_UNIX, .sun_path = "/dev/log"};
  const int socket = ::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const bool sent =
      socket >= 0 && ::sendto(socket, message.data(), message.size(), MSG_NOSIGNAL,
                              reinterpret_cast<const sockaddr*>(&address), sizeof address) >= 0;
  return sent ? 0 : errno;
}

}  // namespace

std::string journal_line(const JobState& state, const Outcome& outcome) {
  const JobInfo& info = state.info;
  JournalJson line;
  const auto add_times = [&](const std::string& prefix, const std::optional<CpuTime>& parts,
                             const std::optional<Nanos>& total) {
    line[prefix + "user_seconds"] = parts ? JournalJson(to_seconds(parts->user)) : JournalJson();
    line[prefix + "system_seconds"] =
        parts ? JournalJson(to_seconds(parts->system)) : JournalJson();
    line[prefix + "total_seconds"] = total ? JournalJson(to_seconds(*total)) : JournalJson();
  };
  line["cputally"] = kJournalVersion;
  line["scheduler"] = info.scheduler;
  line["job"] = info.id;
  line["step"] = or_null(info.step);
  line["run"] = or_null(info.run.empty() ? outcome.run : info.run);
  line["host"] = state.host;
  line["user"] = or_null(info.user);
  line["group"] = or_null(info.group);
  line["account"] = or_null(info.account);
  line["queue"] = or_null(info.queue);
  line["name"] = or_null(info.name);
  line["cores"] = or_null(info.cores);
  line["nodes"] = or_null(info.nodes);
  line["start"] = state.was_claimed() ? JournalJson(iso_time(state.start)) : JournalJson();
  line["end"] = iso_time(outcome.end);
  add_times("", outcome.time, outcome.time ? std::optional(outcome.time->total()) : std::nullopt);
  const bool whole = outcome.gap == Gap::none;
  line["quality"] = std::string(name_of(whole ? Quality::final : Quality::partial));
  line["gap"] = or_null(std::string(whole ? "" : name_of(outcome.gap)));
  add_times("scheduler_", outcome.scheduler.parts, outcome.scheduler.total);
  line["cpu_factor"] = or_null(outcome.cpu_factor);
  line["recorded"] = outcome.recorded;
  // ASCII only, so that no job's name can drive the terminal of whoever reads the file.
  return line.dump(-1, ' ', true, JournalJson::error_handler_t::replace);
}

Status append_to_journal(const Config& config, const std::string& line) {
  if (config.journal == JournalKind::off) return {};
  const bool to_file = config.journal == JournalKind::file;
  const std::string& path = config.journal_path;
  const std::string text =
      to_file ? concat('\n', line, '\n') : "<30>cputally: " + line;  // daemon.info
  std::vector<std::string> directories;
  for (size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
    directories.push_back(path.substr(0, end));
  }

  const int code = run_errand({.work = [to_file, directories, path, text] {
    return to_file ? append_line(directories, path.c_str(), text) : send_to_syslog(text);
  }});
  if (code == 0) return {};
  const std::string journal = concat("the journal ", to_file ? path : "(syslog)");
  if (code == ETIMEDOUT) return fail(journal, " took no line within a second; not waiting for it");
  if (code == EPERM) return fail(journal, " is not a plain file of root's; move it away");
  return fail_with(code, "cannot write ", journal);
}

}  // namespace cputally
