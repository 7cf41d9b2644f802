// Grid Engine's accounting file: fields between colons in 6.x, Son of Grid Engine and Univa, and
// JSON lines from 9.0 on.
#include "report/json_members.h"
#include "report/readers/gridengine_entry.h"
#include "report/values.h"

namespace cputally::report {
namespace {

// Where fields stand, from 0, if no text holds a colon. accounting(5) counts from 1.
constexpr size_t kNameAt = 4, kJobAt = 5, kPriorityAt = 7, kSubmittedAt = 8, kFailedAt = 11;
constexpr size_t kWallAt = 13, kSlotsAt = 34, kIoWaitAt = 40, kFewestFields = 43;
constexpr size_t kMostStrayColons = 64;

// Whether the priority, three dates and failure code stand `shift` fields late.
bool numbers_fit(const Fields& fields, size_t shift) {
  const auto is_date = [&](size_t at) {
    const std::string_view text = fields[at + shift];
    return !text.empty() && is_digit(text.back()) && (text.size() > 1 || text[0] == '0');
  };
  const std::string_view priority = fields[kPriorityAt + shift];
  const std::string_view failed = fields[kFailedAt + shift];
  return !priority.empty() && priority.size() <= 5 && is_digit(priority.back()) &&
         is_date(kSubmittedAt) && is_date(kSubmittedAt + 1) && is_date(kSubmittedAt + 2) &&
         failed.size() <= 4 && all_digits(failed) && all_digits(fields[kSlotsAt + shift]);
}

// The id of a parallel task, or NONE. It follows the category, which may hold colons.
std::optional<std::string_view> parallel_task(const Fields& fields, size_t shift) {
  for (size_t at = kIoWaitAt + shift; at + 2 < fields.size(); ++at) {
    const std::string_view id = fields[at + 1];
    if (id == "NONE") return id;
    const bool is_id = !id.empty() && id.find_first_of(" =") == id.npos && !parse_seconds(id);
    if (is_id && parse_seconds(fields[at]) && parse_seconds(fields[at + 2])) return id;
  }
  return std::nullopt;
}

// Older releases write colons in a job's name or account as they are, which moves all that follows.
bool locate(const Fields& fields, ByName<GridField>& values) {
  if (fields.size() < kFewestFields) return false;
  // The reporting file repeats each record after "TIME:acct:", with interim ones between.
  if (fields[1] == "acct" && all_digits(fields[0])) return false;
  const size_t most = std::min(fields.size() - kFewestFields, kMostStrayColons);
  size_t shift = 0;
  while (!numbers_fit(fields, shift)) {
    if (++shift > most) return false;
  }
  size_t job_at = kJobAt + shift;
  while (job_at > kJobAt && !all_digits(fields[job_at])) --job_at;
  const auto task_id = parallel_task(fields, shift);
  if (!task_id) return false;

  using enum GridField;
  values[queue] = fields[0];
  values[host] = fields[1];
  values[group] = fields[2];
  values[owner] = fields[3];
  values[name] = fields.between(kNameAt, job_at - 1);
  values[job] = fields[job_at];
  values[account] = fields.between(job_at + 1, kPriorityAt + shift - 1);
  values[submitted] = fields[kSubmittedAt + shift];
  values[start] = fields[kSubmittedAt + shift + 1];
  values[end] = fields[kSubmittedAt + shift + 2];
  values[wall] = fields[kWallAt + shift];
  values[user] = fields[kWallAt + shift + 1];
  values[system] = fields[kWallAt + shift + 2];
  values[slots] = fields[kSlotsAt + shift];
  values[task] = fields[kSlotsAt + shift + 1];
  values[cpu] = fields[kSlotsAt + shift + 2];
  values[pe_task] = *task_id;
  return true;
}

// A cell that was upgraded may have both spellings in one file.
class GridFileReader final : public Reader {
 public:
  explicit GridFileReader(ReaderOutput& output) : output_(output), entries_(output) {}

  void read(const Line& line) override {
    if (line.text.size() <= 1 || line.text[0] == '#') return;
    const bool json = line.text[0] == '{';
    if (json ? read_json(line.text) : read_fields(line.text)) {
      return entries_.add(values_, line.number);
    }
    if (!line.ended) return output_.unreadable(line.number, kCutShort);
    if (json) return output_.unreadable(line.number, "not one whole JSON object");
    output_.unreadable(line.number,
                       fields_.size() < kFewestFields
                           ? concat(fields_.size(), " fields, where a record has at least 43")
                           : "the dates and counts are not where accounting(5) has them");
  }

 private:
  bool read_fields(std::string_view line) {
    fields_.split(line, ":");
    return locate(fields_, values_);
  }

  bool read_json(std::string_view line) {
    values_ = {};
    return json_.read_object(line, [&](std::string_view key, std::string_view value) {
      const GridField field = kGridFields[key];
      const bool is_id = field == GridField::job || field == GridField::task;
      values_[field] = is_id && value.ends_with(".0") ? value.substr(0, value.size() - 2) : value;
    });
  }

  ReaderOutput& output_;
  GridEntries entries_;
  Fields fields_;
  JsonMembers json_;
  ByName<GridField> values_;
};

bool begins_grid_file(std::string_view line, const ReaderOptions& /*options*/) {
  if (line.starts_with('{')) {
    // The reporting file wraps the same members in a typed event.
    return has_member(line, "\"job_number\"") && has_member(line, "\"qname\"") &&
           !line.starts_with("{\"time\"");
  }
  Fields fields;
  fields.split(line, ":");
  ByName<GridField> values;
  return locate(fields, values);
}

}  // namespace

constinit const Format kGridEngineFile{"gridengine", begins_grid_file, open_reader<GridFileReader>};

}  // namespace cputally::report
