// The output of `qacct -j`: a line of equals signs, then "NAME   VALUE" lines, for each job.
#include "report/calendar.h"
#include "report/readers/gridengine_entry.h"

namespace cputally::report {
namespace {

class QacctReader final : public Reader {
 public:
  explicit QacctReader(ReaderOutput& output) : output_(output), entries_(output) {}

  void read(const Line& line) override {
    std::string_view value = line.text;
    const GridField field = kGridFields[take_until(value, ' ')];
    value = unpadded(value);
    if (field == GridField::queue) {
      finish();
      first_line_ = line.number;
    }
    // Lines follow cpu in every release, so one that ends the input may have lost digits.
    if (field == GridField::other || first_line_ == 0 || !line.ended) return;
    using enum GridField;
    if (field == submitted || field == start || field == end) {
      texts_[field] = as_epoch(value);
      return;
    }
    // Son of Grid Engine adds the unit.
    const bool time = field == wall || field == user || field == system || field == cpu;
    if (time && value.ends_with('s')) value.remove_suffix(1);
    texts_[field] = value;
  }

  void finish() override {
    if (first_line_ == 0) return;
    if (texts_[GridField::cpu].empty()) {
      output_.unreadable(first_line_, "the job is cut short before its cpu line");
    } else {
      ByName<GridField> values;
      for (size_t i = 0; i < static_cast<size_t>(GridField::count); ++i) {
        values[static_cast<GridField>(i)] = texts_[static_cast<GridField>(i)];
      }
      entries_.add(values, first_line_);
    }
    texts_ = {};
    first_line_ = 0;
  }

 private:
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
  ByName<GridField, std::string> texts_;
  uint64_t first_line_ = 0;
};

bool begins_qacct(std::string_view line, const ReaderOptions& /*options*/) {
  return line.starts_with("qname  ");
}

}  // namespace

constinit const Format kQacct{"gridengine", begins_qacct, open_reader<QacctReader>, true};

}  // namespace cputally::report
