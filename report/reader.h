// How a format joins the report: one Format, whose Reader turns lines into records.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "report/lines.h"
#include "report/record.h"

namespace cputally::report {

class ReaderOutput : public RecordSink {
 public:
  virtual void unreadable(uint64_t line, std::string_view cause) = 0;
  // Counts one more of something that the user should know; `what` is a constant.
  virtual void remark(std::string_view what) = 0;
  // Gives up on the whole input.
  virtual void refuse(uint64_t line, std::string_view cause) = 0;
};

constexpr std::string_view kCutShort = "the last record is cut short";
constexpr std::string_view kUnfinished = "jobs left out because they have not ended";

// "NAME "VALUE" is not WANTED", short enough for one line.
std::string bad_value(std::string_view name, std::string_view value, std::string_view wanted);

struct ReaderOptions {
  std::optional<std::string> fields;  // of sacct output with no header
  std::optional<std::string> delimiter;
  bool beside_journals = false;
};

class Reader {
 public:
  virtual ~Reader() = default;
  virtual void read(const Line& line) = 0;
  virtual void finish() {}
};

struct Format {
  std::string_view name;  // as --input has it
  bool (*begins_with)(std::string_view line, const ReaderOptions& options);
  std::unique_ptr<Reader> (*open)(ReaderOutput& output, const ReaderOptions& options);
  bool has_header = false;  // so the lines above it are a title, and no loss
};

template <class R>
std::unique_ptr<Reader> open_reader(ReaderOutput& output, const ReaderOptions& /*options*/) {
  return std::make_unique<R>(output);
}

extern const Format kJournal;
extern const Format kPbsLog;
extern const Format kSacct;
extern const Format kCondorAds;
extern const Format kCondorJson;
extern const Format kGridEngineFile;
extern const Format kQacct;

// In the order in which they are tried.
std::span<const Format* const> all_formats();

}  // namespace cputally::report
