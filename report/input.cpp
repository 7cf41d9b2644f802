#include "report/input.h"

#include "report/collator.h"

namespace cputally::report {
namespace {

constexpr size_t kExamples = 5;
// Past this, only a syslog file can still turn out to hold something for us.
constexpr uint64_t kLongestPreamble = 1000;

// An input that has been read as far as the first line of a known format.
struct Opened {
  std::unique_ptr<Lines> lines;
  const Format* format = nullptr;
  Line first;
  uint64_t above = 0;  // lines before it, but for blank ones and comments
  std::vector<uint64_t> first_above;
  bool has_bars = false;
};

class Session final : public ReaderOutput {
 public:
  Session(const InputOptions& options, RecordSink& sink) : options_(options), collator_(sink) {}

  Result<Diagnostics> read_all(std::vector<Input>& inputs) {
    // Journals go first, so that the scheduler's records of the same runs wait for them.
    std::vector<std::pair<Input*, Opened>> later;
    for (Input& input : inputs) {
      const bool can_reopen = !input.stream;
      auto opened = open(input);
      if (!opened) return pass(opened);
      if (opened->format == &kJournal || inputs.size() == 1) {
        options_.reader.beside_journals |= opened->format == &kJournal;
        if (auto done = read(input, *opened, inputs.size() == 1); !done) return pass(done);
      } else {
        if (can_reopen && opened->format != nullptr) *opened = {.format = opened->format};
        if (opened->format == nullptr) opened->lines.reset();
        later.emplace_back(&input, std::move(*opened));
      }
    }
    for (auto& [input, opened] : later) {
      if (opened.format != nullptr && !opened.lines) {
        auto again = open(*input);
        if (!again) return pass(again);
        opened = std::move(*again);
      }
      if (auto done = read(*input, opened, input == later.back().first); !done) return pass(done);
      opened = {};
    }
    return conclude();
  }

  void add(const Record& record) override {
    ++records_;
    collator_.add(record);
  }

  void unreadable(uint64_t line, std::string_view cause) override {
    if (++diagnostics_.unreadable > kExamples) return;
    diagnostics_.examples.push_back(concat(*name_, ':', line, ": ", cause));
  }

  void remark(std::string_view what) override { ++diagnostics_.remarks[what]; }

  void refuse(uint64_t line, std::string_view cause) override {
    refusal_ = fail(*name_, ':', line, ": ", cause);
  }

 private:
  const Format* recognise(const Line& line) const {
    for (const Format* format : all_formats()) {
      if (!options_.format.empty() && format->name != options_.format) continue;
      if (line.number > kLongestPreamble && format != &kJournal && options_.format.empty()) break;
      if (format->begins_with(line.text, options_.reader)) return format;
    }
    return nullptr;
  }

  Result<Opened> open(Input& input) const {
    auto file = input.stream ? std::move(input.stream) : open_file(input.name, O_RDONLY);
    if (!file) return pass(file);
    Opened opened{std::make_unique<Lines>(std::move(*file), input.name)};
    while (opened.lines->next(opened.first)) {
      const std::string_view text = unpadded(opened.first.text);
      if (text.empty() || text[0] == '#') continue;
      opened.format = recognise(opened.first);
      if (opened.format != nullptr) break;
      if (++opened.above <= kExamples) opened.first_above.push_back(opened.first.number);
      if (opened.above == 1) opened.has_bars = std::ranges::count(text, '|') > 1;
    }
    if (!opened.lines->status()) return pass(opened.lines->status());
    return opened;
  }

  Failure unknown_format(const Input& input, const Opened& opened) const {
    if (opened.has_bars && options_.reader.fields) {
      return fail(input.name, ": its lines have fewer fields than --fields names");
    }
    if (opened.has_bars) {
      return fail(input.name, ": no known format; if this is sacct output without its header,",
                  " name the columns with --fields");
    }
    if (!options_.format.empty()) return fail(input.name, ": no ", options_.format, " records");
    return fail(input.name, ": no known format; cputally reads PBS, Torque and Grid Engine",
                " accounting files, sacct -P output, HTCondor history, and its own journals");
  }

  Status read(const Input& input, Opened& opened, bool last) {
    name_ = &input.name;
    if (opened.format == nullptr) {
      if (opened.above == 0) return {};  // a log that nothing has been written to yet
      if (!input.in_folder) return unknown_format(input, opened);
      if (diagnostics_.skipped.empty()) first_skipped_ = unknown_format(input, opened);
      diagnostics_.skipped.push_back(input.name);
      return {};
    }
    const bool in_syslog = opened.format == &kJournal && !opened.first.text.starts_with('{');
    if (!opened.format->has_header && !in_syslog) {
      for (const uint64_t line : opened.first_above) unreadable(line, "not a record");
      diagnostics_.unreadable += opened.above - opened.first_above.size();
    }
    any_known_ = true;
    collator_.begin_input(last);
    opened.lines->report_progress(options_.on_read);
    const auto reader = opened.format->open(*this, options_.reader);
    Line line = opened.first;
    do {
      reader->read(line);
    } while (refusal_ && opened.lines->next(line));
    if (!refusal_) return refusal_;
    reader->finish();
    return opened.lines->status();
  }

  Result<Diagnostics> conclude() {
    if (!any_known_ && !first_skipped_) return pass(first_skipped_);
    if (records_ == 0 && diagnostics_.remarks.empty() && diagnostics_.unreadable > 0) {
      return fail(diagnostics_.examples.front(), "; no record could be read");
    }
    if (const Status done = collator_.finish(); !done) return pass(done);
    if (collator_.repeats() > 0) {
      diagnostics_.remarks["records left out as copies of others"] = collator_.repeats();
    }
    return std::move(diagnostics_);
  }

  InputOptions options_;
  Collator collator_;
  Diagnostics diagnostics_;
  const std::string* name_ = nullptr;
  Status refusal_;
  Status first_skipped_;
  uint64_t records_ = 0;
  bool any_known_ = false;
};

}  // namespace

Result<Diagnostics> read_inputs(std::vector<Input> inputs, const InputOptions& options,
                                RecordSink& sink) {
  return Session(options, sink).read_all(inputs);
}

}  // namespace cputally::report
