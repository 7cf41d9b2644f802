// The accounting logs of PBS Pro, OpenPBS and Torque: "DATE TIME;TYPE;JOB;KEY=VALUE ...".
#include "report/calendar.h"
#include "report/reader.h"
#include "report/values.h"

namespace cputally::report {
namespace {

// clang-format off
enum class PbsKey {
  other, user, group, account, name, queue, created, start, end, exec_host, ncpus, slots, cput,
  cput_user, cput_sys, cput_nodes, walltime, run_count, count
};
constexpr Names<PbsKey> kPbsKeys = [] () consteval {
  using enum PbsKey;
  return Names<PbsKey>{
      {"user", user}, {"group", group}, {"account", account}, {"jobname", name}, {"queue", queue},
      {"ctime", created}, {"start", start}, {"end", end}, {"exec_host", exec_host},
      {"Resource_List.ncpus", ncpus}, {"total_execution_slots", slots},
      {"resources_used.cput", cput}, {"resources_used.cput_user", cput_user},
      {"resources_used.cput_sys", cput_sys}, {"resources_used.cput_nodes", cput_nodes},
      {"resources_used.walltime", walltime}, {"run_count", run_count}};
}();
// clang-format on

constexpr size_t kPbsStamp = std::string_view("01/31/2026 09:30:00").size();

// The line from its time stamp on, which may follow a prefix of grep's or syslog's.
std::string_view from_stamp(std::string_view line) {
  const size_t at = line.find(';');
  if (at == std::string_view::npos || at < kPbsStamp || line.size() < at + 3) return {};
  line.remove_prefix(at - kPbsStamp);
  const bool shaped = line[2] == '/' && line[5] == '/' && line[13] == ':' &&
                      is_letter(line[kPbsStamp + 1]) && line[kPbsStamp + 2] == ';';
  return shaped ? line : "";
}

// The slots in one item of exec_host after its host: "3", PBS's "0*8" or Torque's "0-3,6".
uint64_t slots_in(std::string_view item) {
  if (const size_t star = item.find('*'); star != std::string_view::npos) {
    return parse_count(item.substr(star + 1)).value_or(1);
  }
  uint64_t slots = 0;
  do {
    std::string_view range = take_until(item, ',');
    const uint32_t first = parse_count(take_until(range, '-')).value_or(0);
    slots += std::max(parse_count(range).value_or(first), first) - first + 1;
  } while (!item.empty());
  return slots;
}

class PbsReader final : public Reader {
 public:
  explicit PbsReader(ReaderOutput& output) : output_(output) {}

  void read(const Line& line) override {
    std::string_view rest = from_stamp(line.text);
    if (rest.empty()) {
      if (line.text.empty()) return;
      return output_.unreadable(line.number, line.ended ? "not DATE TIME;TYPE;JOB;..." : kCutShort);
    }
    // E ends a job and R ends a run that will be repeated. The others restate or hold no usage.
    const char type = rest[kPbsStamp + 1];
    if (type != 'E' && type != 'R') return;
    const std::string_view stamp = rest.substr(0, kPbsStamp);
    rest.remove_prefix(kPbsStamp + 3);
    const bool has_message = rest.find(';') != std::string_view::npos;
    const std::string_view job = take_until(rest, ';');
    if (job.find("[]") != std::string_view::npos) return;  // an array; its tasks have records

    const ByName<PbsKey> values = attributes(rest);
    if (!has_message || (!line.ended && !looks_whole(values, rest, type))) {
      return output_.unreadable(line.number, line.ended ? "nothing follows the job id" : kCutShort);
    }
    if (const std::string cause = convert(job, stamp, values); !cause.empty()) {
      output_.unreadable(line.number, cause);
    }
  }

 private:
  ByName<PbsKey> attributes(std::string_view message) {
    ByName<PbsKey> values;
    words_.split(message, " ");
    for (size_t i = 0; i < words_.size(); ++i) {
      const std::string_view word = words_[i];
      const size_t equals = word.find('=');
      if (equals == std::string_view::npos) continue;
      const PbsKey key = kPbsKeys[word.substr(0, equals)];
      std::string_view value = word.substr(equals + 1);
      if (value.starts_with('"') || value.starts_with('\'')) value = quoted(value, key, i);
      // Torque does not quote a job's name, so text in it can look like an attribute. The true
      // owner comes before the name, and all else that matters after it.
      const bool first_wins = key == PbsKey::user || key == PbsKey::group;
      if (!first_wins || values[key].empty()) values[key] = value;
    }
    return values;
  }

  // The text in the quotes that `value`, of word `i`, opens; moves `i` to the word that closes
  // them.
  std::string_view quoted(std::string_view value, PbsKey key, size_t& i) const {
    constexpr size_t kMostWords = 256;
    if (key == PbsKey::name) return value;
    for (size_t last = i; last < std::min(words_.size(), i + kMostWords); ++last) {
      const std::string_view word = words_[last];
      const std::string_view text(value.data(), word.data() + word.size());
      if (text.size() > 1 && text.back() == text.front()) {
        i = last;
        return text.substr(1, text.size() - 2);
      }
    }
    return value;
  }

  // PBS ends a record with run_count, and Torque with its resources, walltime after cput.
  static bool looks_whole(const ByName<PbsKey>& values, std::string_view message, char type) {
    if (message.empty()) return type == 'R';
    const std::string_view cput = values[PbsKey::cput];
    if (!cput.empty() && cput.end() == message.end()) return is_whole_duration(cput);
    const std::string_view wall = values[PbsKey::walltime];
    if (!values[PbsKey::run_count].empty()) return true;
    if (cput.empty() || wall.empty()) return false;
    if (wall.end() != message.end() || std::ranges::count(wall, ':') == 2) {
      return parse_duration(wall).has_value();
    }
    // Bare seconds that lost a digit are a tenth of what the dates say.
    const Record dates{.start = parse_epoch(values[PbsKey::start]),
                       .end = parse_epoch(values[PbsKey::end])};
    return parse_seconds(wall) >= dates.start_to_end().value_or(Nanos{}) / 2;
  }

  void place(std::string_view exec_host, Record& record) {
    if (exec_host.empty()) return;
    hosts_.clear();
    uint64_t slots = 0;
    while (!exec_host.empty()) {
      std::string_view item = take_until(exec_host, '+');
      const std::string_view host = take_until(item, '/');
      if (hosts_.empty() || hosts_.back() != host) hosts_.push_back(host);
      if (!record.cores) slots += slots_in(item);
    }
    record.host = hosts_.front();
    if (hosts_.size() > 2) {
      std::ranges::sort(hosts_);
      hosts_.erase(std::unique(hosts_.begin(), hosts_.end()), hosts_.end());
    }
    record.nodes = static_cast<uint32_t>(hosts_.size());
    if (!record.cores) record.cores = as_count(slots);
  }

  // Ours stands where every node gave its final figure. Otherwise it is the split of only a part.
  static void prefer_ours(CpuTime ours, std::optional<uint32_t> reported, Record& record) {
    const uint32_t nodes = record.nodes.value_or(1);
    const bool complete = reported == nodes;
    if (!complete && ours.total() == Nanos{}) return;
    const std::optional<Nanos> theirs = record.cpu.total;
    const bool theirs_stands =
        theirs && (complete ? exceeds_ours(*theirs, ours.total(), nodes) : *theirs >= ours.total());
    record.cpu = {ours.user, ours.system, theirs_stands ? theirs : ours.total()};
    record.partial = !complete && !theirs_stands;
  }

  std::string convert(std::string_view job, std::string_view stamp, const ByName<PbsKey>& values) {
    using enum PbsKey;
    Record record;
    record.scheduler = Scheduler::pbs;
    record.job = job;
    record.name = values[name];
    record.user = values[user];
    record.group = values[group];
    record.account = values[account];
    record.queue = values[queue];
    record.cores = parse_count(values[slots].empty() ? values[ncpus] : values[slots]);
    record.submitted = parse_epoch(values[created]);
    record.start = parse_epoch(values[start]);
    record.end = parse_epoch(values[end]);
    record.wall = parse_duration(values[walltime]);
    record.cpu = {.total = parse_duration(values[cput])};
    if (!record.cpu.total && !values[cput].empty()) {
      return bad_value("resources_used.cput", values[cput], "a duration");
    }
    if (!record.end) record.end = calendar_.parse_month_first(stamp);
    if (!record.wall) record.wall = record.start_to_end();
    place(values[exec_host], record);
    // Torque's server never forgets a resource, so a figure that was taken back reads "unknown".
    const auto our_user = parse_duration(values[cput_user]);
    const auto our_system = parse_duration(values[cput_sys]);
    if (our_user && our_system) {
      prefer_ours({*our_user, *our_system}, parse_count(values[cput_nodes]), record);
    }
    output_.add(record);
    return {};
  }

  ReaderOutput& output_;
  Fields words_;
  std::vector<std::string_view> hosts_;
  Calendar calendar_;
};

bool begins_pbs_log(std::string_view line, const ReaderOptions& /*options*/) {
  return !from_stamp(line).empty();
}

}  // namespace

constinit const Format kPbsLog{"pbs", begins_pbs_log, open_reader<PbsReader>};

}  // namespace cputally::report
