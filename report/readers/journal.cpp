// Our own journals, and their lines among others in a syslog file.
#include "report/calendar.h"
#include "report/json_members.h"
#include "report/reader.h"
#include "report/values.h"

namespace cputally::report {
namespace {

// clang-format off
enum class JournalKey {
  other, version, scheduler, job, step, run, host, user, group, account, queue, name, cores, nodes,
  start, end, user_seconds, system_seconds, total_seconds, quality, scheduler_total, factor, count
};
constexpr Names<JournalKey> kJournalKeys = [] () consteval {
  using enum JournalKey;
  return Names<JournalKey>{
      {"cputally", version}, {"scheduler", scheduler}, {"job", job}, {"step", step}, {"run", run},
      {"host", host}, {"user", user}, {"group", group}, {"account", account}, {"queue", queue},
      {"name", name}, {"cores", cores}, {"nodes", nodes}, {"start", start}, {"end", end},
      {"user_seconds", user_seconds}, {"system_seconds", system_seconds},
      {"total_seconds", total_seconds}, {"quality", quality},
      {"scheduler_total_seconds", scheduler_total}, {"cpu_factor", factor}};
}();
// clang-format on

// The JSON of a journal line, or of a syslog line with our tag: "cputally: " or "cputally[12]: ".
std::string_view journal_json(std::string_view line) {
  if (line.starts_with('{')) return line;
  const size_t brace = line.find(": {");
  if (brace == std::string_view::npos) return {};
  std::string_view tag = line.substr(0, brace);
  if (tag.ends_with(']')) tag = tag.substr(0, tag.rfind('['));
  return tag.ends_with("cputally") ? line.substr(brace + 2) : "";
}

Scheduler scheduler_named(std::string_view name) {
  if (name == "slurm") return Scheduler::slurm;
  if (name == "pbs" || name == "torque") return Scheduler::pbs;
  if (name == "htcondor") return Scheduler::htcondor;
  return name == "gridengine" ? Scheduler::gridengine : Scheduler::other;
}

class JournalReader final : public Reader {
 public:
  explicit JournalReader(ReaderOutput& output) : output_(output) {}

  void read(const Line& line) override {
    const std::string_view json = journal_json(line.text);
    if (line.text.empty()) return;
    if (json.empty()) {
      if (plain_) output_.unreadable(line.number, "not a journal line");
      return;
    }
    plain_ = json.size() == line.text.size();
    ByName<JournalKey> values;
    const bool whole = json_.read_object(json, [&](std::string_view key, std::string_view value) {
      values[kJournalKeys[key]] = value;
    });
    const std::string cause = whole        ? convert(values)
                              : line.ended ? "not one whole JSON object"
                                           : std::string(kCutShort);
    if (!cause.empty()) output_.unreadable(line.number, cause);
  }

 private:
  std::string convert(const ByName<JournalKey>& values) {
    using enum JournalKey;
    if (values[version].empty() || values[job].empty()) return "not a journal line";
    if (parse_seconds(values[version]) != std::chrono::seconds(1)) {
      return bad_value("journal version", values[version], "known; use a newer cputally");
    }
    Record record;
    record.kind = Record::Kind::journal;
    record.scheduler = scheduler_named(values[scheduler]);
    record.partial = values[quality] != "final";
    record.scaled =
        !values[factor].empty() && parse_seconds(values[factor]) != std::chrono::seconds(1);
    record.job = values[job];
    record.run = values[run];
    record.step = values[step];
    record.name = values[name];
    record.user = values[user];
    record.group = values[group];
    record.account = values[account];
    record.queue = values[queue];
    record.host = values[host];
    record.cores = parse_count(values[cores]);
    record.nodes = parse_count(values[nodes]);
    record.start = calendar_.parse_iso(values[start]);
    record.end = calendar_.parse_iso(values[end]);
    for (const auto& [key, time] :
         {std::pair{user_seconds, &record.cpu.user}, std::pair{system_seconds, &record.cpu.system},
          std::pair{total_seconds, &record.cpu.total}}) {
      *time = parse_seconds(values[key]);
      if (!*time && !values[key].empty()) return bad_value("CPU time", values[key], "seconds");
    }
    record.contradictory = record.cpu.complete_total(std::chrono::milliseconds(5));
    if (const auto theirs = parse_seconds(values[scheduler_total]); theirs && record.cpu.total) {
      record.missed = std::max(*record.cpu.total - *theirs, Nanos{});
    }
    output_.add(record);
    return {};
  }

  ReaderOutput& output_;
  JsonMembers json_;
  Calendar calendar_;
  bool plain_ = false;  // a journal itself, in which no other line belongs
};

bool begins_journal(std::string_view line, const ReaderOptions& /*options*/) {
  return has_member(journal_json(line), "\"cputally\"");
}

}  // namespace

constinit const Format kJournal{"journal", begins_journal, open_reader<JournalReader>};

}  // namespace cputally::report
