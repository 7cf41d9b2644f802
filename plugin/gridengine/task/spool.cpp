#include "plugin/gridengine/task/spool.h"

#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <ctime>

#include "core/file.h"

namespace cputally::gridengine {
namespace {

// `config` holds the job's arguments.
constexpr size_t kSpoolFileLimit = size_t{16} << 20;
constexpr std::string_view kUserKey = "ru_utime";
constexpr std::string_view kSystemKey = "ru_stime";

// Of several lines for one key the last counts, as it does for the shepherd.
std::string_view spool_value(std::string_view text, std::string_view key) {
  std::string_view value;
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    if (take_until(line, '=') == key) value = line;
  }
  return value;
}

std::optional<Nanos> spool_seconds(std::string_view text, std::string_view key) {
  const auto seconds = parse_number<double>(spool_value(text, key));
  if (!seconds || !(*seconds >= 0 && *seconds < 1e15)) return std::nullopt;
  return from_seconds(*seconds);
}

std::string usage_line(std::string_view key, Nanos time) {
  const auto micros = static_cast<uint64_t>((time.count() + 500) / 1000);
  return concat(key, '=', micros / 1000000, '.', concat(1000000 + micros % 1000000).substr(1));
}

// While it lives, files are used as the owner of the spool.
class AsSpoolOwner {
 public:
  AsSpoolOwner() {
    struct stat spool {};
    if (::stat(".", &spool) != 0) return;
    ::setfsgid(spool.st_gid);
    ::setfsuid(spool.st_uid);
  }
  AsSpoolOwner(const AsSpoolOwner&) = delete;
  ~AsSpoolOwner() {
    ::setfsuid(::geteuid());
    ::setfsgid(::getegid());
  }
};

}  // namespace

Result<JobInfo> parse_task_config(std::string_view config) {
  const auto value = [&](std::string_view key) { return std::string(spool_value(config, key)); };
  const auto job = parse_number<uint32_t>(value("job_id"));
  const auto array_task = parse_number<uint32_t>(value("ja_task_id"));
  if (!job || !array_task || value("queue").empty()) {
    return fail("a task's config file lacks job_id, ja_task_id or queue");
  }
  JobInfo info{.scheduler = "gridengine",
               .id = *array_task == 0 ? concat(*job) : concat(*job, '.', *array_task),
               .step = value("pe_task_id"),
               .user = value("job_owner"),
               .account = value("account"),
               .queue = value("queue"),
               .name = value("job_name"),
               .cores = parse_number<uint32_t>(value("host_slots"))};
  // Each task has a record of its own, so the job script's group must not hold the others.
  if (info.step.empty() && value("pe") != "none") info.step = "master";
  return info;
}

Result<CpuTime> parse_task_usage(std::string_view usage) {
  const auto user = spool_seconds(usage, kUserKey);
  const auto system = spool_seconds(usage, kSystemKey);
  if (!user || !system) return fail("the shepherd's usage file lacks ru_utime or ru_stime");
  return CpuTime{*user, *system};
}

std::string with_cpu_time(std::string_view usage, const CpuTime& time) {
  std::string text;
  while (!usage.empty()) {
    const std::string_view line = take_until(usage, '\n');
    const std::string_view key = line.substr(0, line.find('='));
    const bool is_time = key == kUserKey || key == kSystemKey;
    text += is_time ? usage_line(key, key == kUserKey ? time.user : time.system) : line;
    text += '\n';
  }
  return text;
}

Status become_root() {
  if (::seteuid(0) == 0 && ::setegid(0) == 0) return {};
  return fail_errno("sge_execd must be started by root, to make cgroups");
}

Result<std::string> read_spool_file(const std::string& name) {
  const AsSpoolOwner owner;
  return read_file(name, kSpoolFileLimit);
}

Status replace_spool_file(const std::string& name, std::string_view content) {
  const AsSpoolOwner owner;
  return replace_file(name, content, 0644);
}

void log_to_execd(LogLevel level, const std::string& line) {
  std::array<char, PATH_MAX> place{};
  if (::getcwd(place.data(), place.size()) == nullptr) return;
  const std::string_view directory = place.data();
  const size_t spool = directory.rfind("/active_jobs/");
  if (spool == std::string_view::npos) return;

  std::array<char, 32> stamp{};
  const time_t now = ::time(nullptr);
  tm local{};
  std::strftime(stamp.data(), stamp.size(), "%m/%d/%Y %T", ::localtime_r(&now, &local));
  utsname system{};
  ::uname(&system);
  std::string_view host = system.nodename;
  const char letter = level == LogLevel::error ? 'E' : level == LogLevel::warning ? 'W' : 'I';
  const std::string entry = concat(stamp.data(), "|  main|", take_until(host, '.'), '|', letter,
                                   "|cputally: ", printable(line), '\n');

  const AsSpoolOwner owner;
  const auto messages = open_file(concat(directory.substr(0, spool), "/messages"),
                                  O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK, AT_FDCWD, 0644);
  if (messages) write_all(messages->get(), entry, "messages");
}

}  // namespace cputally::gridengine
