// The output of sacct -P. A job's row holds the sum of its steps, whose rows follow it.
#include <utility>

#include "report/readers/sacct_row.h"
#include "report/readers/sacct_waiting_job.h"
#include "report/values.h"

namespace cputally::report {
namespace {

constexpr std::string_view kOddDates =
    "runs whose dates cannot be read (only 2026-01-31T09:30:00 and Unix time can)";
constexpr std::string_view kOnlySteps = "steps left out because no job's own row is there";

class SacctReader final : public Reader {
 public:
  SacctReader(ReaderOutput& output, const ReaderOptions& options)
      : output_(output), options_(options) {}

  void read(const Line& line) override {
    if (line.text.empty()) return;
    if (!layout_) {
      if (adopt(SacctLayout::of_header(line.text), line)) return;
      if (!adopt(SacctLayout::of_fields(options_, line.text), line)) return;
    }
    if (refused_) return;
    if (broken_.empty()) {
      if (read_row(line)) return;
    } else if (!mend(line)) {
      return;
    }
    // Output that was appended to has its header again, and perhaps other columns.
    if (adopt(SacctLayout::of_header(line.text), line)) return;
    if (std::ranges::none_of(line.text, is_word_character)) return;  // a spreadsheet's empty row
    if (layout_ && line.ended && layout_->split(line.text) < layout_->size()) {
      broken_ = line.text;
      broken_line_ = line.number;
      broken_fault_ = fault_;
    } else {
      output_.unreadable(line.number, line.ended ? fault_ : kCutShort);
    }
  }

  void finish() override {
    if (!broken_.empty()) give_up_broken();
    job_.deliver(output_);
    if (seen_step_ && !seen_job_) output_.remark(kOnlySteps);
  }

 private:
  bool adopt(std::optional<SacctLayout> layout, const Line& line) {
    if (!layout) return false;
    const bool identified = layout->has(SacctColumn::id) || layout->has(SacctColumn::raw_id);
    refused_ = layout->padded() || !identified;
    if (layout->padded()) {
      output_.refuse(line.number, "sacct cuts values to fit these columns; run it with -P");
    } else if (!identified) {
      output_.refuse(line.number, "without JobID a job cannot be told from its steps; add it");
    }
    layout_ = std::move(layout);
    row_ = {};
    return true;
  }

  void give_up_broken() {
    for (int i = 0; i <= pieces_; ++i) output_.unreadable(broken_line_ + i, broken_fault_);
    broken_.clear();
    pieces_ = 0;
  }

  // A line break in a job's name leaves the rest of its row on the next lines. Returns whether
  // `line` is still to be dealt with.
  bool mend(const Line& line) {
    constexpr size_t kLongestRow = 65536;
    if (read_row(line)) {
      give_up_broken();
      return false;
    }
    const std::string own_fault = fault_;
    broken_.append(1, '\n').append(line.text);
    const bool whole = read_row({broken_, broken_line_, line.ended}, /*strict=*/true);
    const bool may_grow = layout_ && layout_->split(broken_) < layout_->size() &&
                          broken_.size() < kLongestRow && !layout_->stretchable().empty();
    if (!whole && may_grow && line.ended && ++pieces_ < kMostPieces) return false;
    if (!whole) give_up_broken();
    broken_.clear();
    pieces_ = 0;
    fault_ = own_fault;
    return !whole;
  }

  // Finds the one way to give a row's extra fields to a column of free text.
  bool find_stretched(SacctLayout& layout) {
    std::optional<SacctRow> found;
    for (const size_t column : layout.stretchable()) {
      layout.assign(row_, column);
      Record record;
      const SacctReading reading = read_sacct_row(row_, calendar_, record);
      if (!reading.fault.empty() || reading.odd_values || reading.odd_dates) continue;
      using enum SacctColumn;
      // Moved columns can hold blanks and bare numbers, which sacct never prints in these.
      const auto misshapen = [&](SacctColumn time) {
        return layout.has(time) && !is_whole_duration(row_[time]);
      };
      const auto blank = [&](SacctColumn fact) { return layout.has(fact) && row_[fact].empty(); };
      if (std::ranges::any_of(std::array{total_cpu, user_cpu, system_cpu, elapsed}, misshapen) ||
          std::ranges::any_of(std::array{state, start, end, cpus}, blank)) {
        continue;
      }
      if (std::ranges::any_of(row_[state].substr(0, 2),
                              [](char c) { return c < 'A' || c > 'Z'; })) {
        continue;
      }
      for (size_t i = 0; found && i < static_cast<size_t>(SacctColumn::count); ++i) {
        const auto which = static_cast<SacctColumn>(i);
        if (which != name && (*found)[which] != row_[which]) return false;
      }
      if (!found) found = row_;
    }
    if (found) row_ = *found;
    if (found || !layout.drop_empty_extras()) return found.has_value();
    layout.assign(row_);
    return true;
  }

  // Returns false with the reason in `fault_`.
  bool read_row(const Line& line, bool strict = false) {
    if (!layout_) return false;
    SacctLayout& layout = *layout_;
    const size_t count = layout.split(line.text);
    if (count == layout.size()) {
      if (is_step_id(layout.id()) && is_digit(layout.id()[0]) && !job_.waiting()) {
        return seen_step_ = true;
      }
      layout.assign(row_);
    } else if (count < layout.size() || !find_stretched(layout)) {
      fault_ = concat(count, " fields where ", layout.size(), " are expected",
                      count > layout.size() ? "; give sacct a --delimiter that no name holds" : "");
      return false;
    }
    if (!line.ended && layout.ends_with_duration() &&
        !is_whole_duration(unpadded(line.text.substr(0, line.text.find_last_not_of('"') + 1)))) {
      return false;
    }
    Record record;
    SacctReading reading = read_sacct_row(row_, calendar_, record);
    if (!reading.fault.empty() || (strict && (reading.odd_values || reading.odd_dates))) {
      fault_ = std::move(reading.fault);
      return false;
    }
    if (is_step_id(record.job)) {
      if (job_.owns(record.job)) job_.add_step(record.cpu, reading.polled);
      return seen_step_ = true;
    }
    take_job(record, reading, line);
    return true;
  }

  void take_job(const Record& record, const SacctReading& reading, const Line& line) {
    seen_job_ = true;
    job_.deliver(output_);
    if (!has_ended(row_)) return output_.remark(kUnfinished);
    if (reading.odd_dates) output_.remark(kOddDates);
    if (reading.odd_values)
      output_.remark("runs whose cores, nodes or elapsed time cannot be read");
    if (options_.beside_journals && record.node_job.empty() &&
        record.job.find_first_of("_+") != std::string_view::npos) {
      return output_.refuse(line.number, "journals know this job by its JobIDRaw; add that column");
    }
    if (record.cpu.total > Nanos{} && !(layout_ && layout_->has(SacctColumn::used_tres))) {
      return output_.add(record);
    }
    job_.begin(record, reading.polled);
  }

  static constexpr int kMostPieces = 64;

  ReaderOutput& output_;
  const ReaderOptions& options_;
  std::optional<SacctLayout> layout_;
  SacctRow row_;
  Calendar calendar_;
  WaitingJob job_;
  std::string fault_;
  std::string broken_;  // the start of a row with too few fields
  std::string broken_fault_;
  uint64_t broken_line_ = 0;
  int pieces_ = 0;
  bool refused_ = false;
  bool seen_job_ = false;
  bool seen_step_ = false;
};

bool begins_sacct(std::string_view line, const ReaderOptions& options) {
  if (SacctLayout::of_header(line)) return true;
  auto layout = SacctLayout::of_fields(options, line);
  // A pasted command has the same list of fields in it.
  return layout && line.find("sacct ") == std::string_view::npos;
}

std::unique_ptr<Reader> open_sacct(ReaderOutput& output, const ReaderOptions& options) {
  return std::make_unique<SacctReader>(output, options);
}

}  // namespace

constinit const Format kSacct{"slurm", begins_sacct, open_sacct, true};

}  // namespace cputally::report
