// Whether the journal can be written, and what its latest lines say of the plugins' work.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "admin/adapter.h"
#include "admin/program.h"
#include "cli/doctor/checks.h"

namespace cputally::cli {
namespace {

constexpr size_t kLatestLines = 20;
constexpr off_t kJournalTail = off_t{64} * 1024;

struct JournalledRun {
  std::string job;
  bool is_final;
  bool is_due;  // to be recorded
  bool was_recorded;
  std::string gap;
};

// By scheduler, the newest first.
std::map<std::string, std::vector<JournalledRun>> latest_runs(std::string_view tail) {
  std::map<std::string, std::vector<JournalledRun>> runs;
  for (size_t count = 0; count < kLatestLines && !tail.empty();) {
    const size_t start = tail.rfind('\n') + 1;
    const auto line = nlohmann::json::parse(tail.substr(start), nullptr, false);
    tail = tail.substr(0, start > 0 ? start - 1 : 0);
    if (!line.is_object() || !line.contains("cputally")) continue;
    const auto text = [&](const char* key) {
      const auto found = line.find(key);
      return found != line.end() && found->is_string() ? found->get<std::string>() : "";
    };
    const bool is_final = text("quality") == "final";
    const bool was_recorded = line.value("recorded", nlohmann::json()) == true;
    const auto adapter = admin::adapters().find(text("scheduler"));
    const bool is_due =
        is_final && (adapter == admin::adapters().end() || adapter->second.records_every_figure);
    runs[text("scheduler")].push_back({text("job"), is_final, is_due, was_recorded, text("gap")});
    ++count;
  }
  return runs;
}

Finding judge_runs(const std::string& scheduler, const std::vector<JournalledRun>& runs,
                   const Config& config) {
  const size_t finals = std::ranges::count_if(runs, &JournalledRun::is_final);
  const size_t recorded = std::ranges::count_if(runs, &JournalledRun::was_recorded);
  const auto newest = std::ranges::find_if(runs, &JournalledRun::is_due);
  if (config.correct_totals && newest != runs.end() && !newest->was_recorded) {
    return {Verdict::warning,
            concat("the figure of ", scheduler, " job ", newest->job,
                   " is not in the scheduler's record; ", recorded, " of the latest ", runs.size(),
                   " are"),
            "cputally setup " + admin::shell_quoted(scheduler)};
  }
  if (2 * finals < runs.size()) {
    const auto partial = std::ranges::find_if_not(runs, &JournalledRun::is_final);
    const auto gap = gap_named(partial->gap);
    return {Verdict::warning,
            concat(runs.size() - finals, " of the latest ", runs.size(), ' ', scheduler,
                   " figures are lower bounds; job ", partial->job, ": ",
                   gap ? explain(*gap) : partial->gap),
            concat("tail -n ", kLatestLines, ' ', admin::shell_quoted(config.journal_path))};
  }
  return {Verdict::ok, concat(recorded, " of the latest ", runs.size(), ' ', scheduler,
                              " figures are in the scheduler's record",
                              config.correct_totals ? "" : "; correct_totals is off")};
}

Findings judge_tail(const Config& config, off_t size) {
  const std::string& path = config.journal_path;
  const auto file = open_file(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
  if (!file) return {{Verdict::warning, file.error().message, "sudo cputally doctor"}};
  std::string tail(std::min(size, kJournalTail), '\0');
  const ssize_t count = ::pread(file->get(), tail.data(), tail.size(), size - std::ssize(tail));
  if (count < 0) return {{Verdict::warning, fail_errno("cannot read ", path).value().message}};
  tail.resize(count);

  Findings found;
  for (const auto& [scheduler, runs] : latest_runs(tail)) {
    found.push_back(judge_runs(scheduler, runs, config));
  }
  if (found.empty()) found.push_back({Verdict::ok, path + ", no line yet"});
  return found;
}

}  // namespace

Findings check_journal(const Config& config) {
  if (config.journal == JournalKind::off) return {{Verdict::ok, "switched off"}};
  if (config.journal == JournalKind::syslog) {
    if (::access("/dev/log", F_OK) == 0) return {{Verdict::ok, "to syslog"}};
    return {{Verdict::failure, "set to syslog, but there is no /dev/log",
             "systemctl start systemd-journald-dev-log.socket"}};
  }
  const std::string& path = config.journal_path;
  const std::string quoted = admin::shell_quoted(path);
  struct stat status {};
  const bool exists = ::lstat(path.c_str(), &status) == 0;
  if (exists && (!S_ISREG(status.st_mode) || status.st_nlink > 1 || status.st_uid != 0)) {
    return {{Verdict::failure, path + " is not a plain file of root's, so no line is written",
             concat("mv ", quoted, ' ', quoted, ".old")}};
  }
  if (const Status room = check_room(path); !room) {
    return {{Verdict::failure, "no line can be written to " + room.error().message,
             "findmnt --df --target " + admin::shell_quoted(parent_path(path))}};
  }
  if (!exists) return {{Verdict::ok, path + ", no line yet"}};
  return judge_tail(config, status.st_size);
}

}  // namespace cputally::cli
