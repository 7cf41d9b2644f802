// The output of `qacct -j`: a line of equals signs, then "NAME   VALUE" lines, for each job.
#include <map>
#include <utility>

#include "report/calendar.h"
#include "report/readers/gridengine_entry.h"
#include "report/values.h"

namespace cputally::report {
namespace {

struct QacctEntry {
  ByName<GridField, std::string> texts;
  uint64_t line = 0;  // 0 until one begins
};

class QacctReader final : public Reader {
 public:
  explicit QacctReader(ReaderOutput& output) : output_(output), entries_(output) {}

  void read(const Line& line) override {
    using enum GridField;
    std::string_view value = line.text;
    const GridField field = kGridFields[take_until(value, ' ')];
    value = unpadded(value);
    if (field == queue) {
      end_entry();
      entry_.line = line.number;
    }
    // Lines follow cpu in every release, so one that ends the input may have lost digits.
    if (field == other || entry_.line == 0 || !line.ended) return;
    // Son of Grid Engine adds the unit.
    const bool time = field == wall || field == user || field == system || field == cpu;
    if (time && value.ends_with('s')) value.remove_suffix(1);
    const bool date = field == submitted || field == start || field == end;
    entry_.texts[field] = date ? as_epoch(value) : std::string(value);
  }

  void finish() override {
    end_entry();
    release_undecided();
  }

 private:
  void end_entry() {
    using enum GridField;
    QacctEntry entry = std::exchange(entry_, {});
    if (entry.line == 0) return;
    if (entry.texts[cpu].empty()) {
      return output_.unreadable(entry.line, "the job is cut short before its cpu line");
    }
    if (!entry.texts[pe_task].empty() || entry.texts[environment].empty() ||
        entry.texts[environment] == "NONE" || entry.texts[start].empty()) {
      return deliver(entry);
    }
    // Older releases print a parallel job's tasks as if they were jobs. A task comes before its
    // job and starts after it, which another run of the job never does.
    constexpr size_t kMostUndecided = 10'000;
    if (undecided_count_ > kMostUndecided) release_undecided();
    auto& earlier =
        undecided_[concat(entry.texts[job], '.', entry.texts[task], entry.texts[owner])];
    for (; !earlier.empty() &&
           parse_epoch(earlier.back().texts[start]) >= parse_epoch(entry.texts[start]);
         earlier.pop_back(), --undecided_count_) {
      earlier.back().texts[pe_task] = std::to_string(earlier.back().line);
      deliver(earlier.back());
    }
    earlier.push_back(std::move(entry));
    ++undecided_count_;
  }

  void release_undecided() {
    for (const auto& [job, entries] : std::exchange(undecided_, {})) {
      for (const QacctEntry& entry : entries) deliver(entry);
    }
    undecided_count_ = 0;
  }

  void deliver(const QacctEntry& entry) {
    ByName<GridField> values;
    for (size_t i = 0; i < static_cast<size_t>(GridField::count); ++i) {
      values[static_cast<GridField>(i)] = entry.texts[static_cast<GridField>(i)];
    }
    entries_.add(values, entry.line);
  }

  std::string as_epoch(std::string_view date) {
    auto moment = calendar_.parse_iso(date);
    if (!moment) moment = calendar_.parse_ctime(date);
    if (!moment) moment = calendar_.parse_month_first(date);
    // A job that never started was submitted, by its record, as 1970 began.
    if (moment < Moment(std::chrono::years(4))) return {};
    return std::to_string(moment.value_or(Moment{}).time_since_epoch().count());
  }

  ReaderOutput& output_;
  GridEntries entries_;
  Calendar calendar_;
  QacctEntry entry_;
  std::map<std::string, std::vector<QacctEntry>> undecided_;
  size_t undecided_count_ = 0;
};

bool begins_qacct(std::string_view line, const ReaderOptions& /*options*/) {
  return line.starts_with("qname  ");
}

}  // namespace

constinit const Format kQacct{"gridengine", begins_qacct, open_reader<QacctReader>, true};

}  // namespace cputally::report
