// Reads any number of inputs, each in whatever format it turns out to be.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "report/reader.h"

namespace cputally::report {

struct Input {
  std::string name;
  Fd stream;               // if it is open already; otherwise `name` is its path
  uint64_t size = 0;       // 0 if unknown
  bool in_folder = false;  // not named by the user, so it may be some other kind of file
};

// The files among and below `paths`, each once. "-" is standard input.
Result<std::vector<Input>> find_inputs(const std::vector<std::string>& paths);

struct InputOptions {
  std::string format;  // a Format's name; empty to recognise it
  ReaderOptions reader;
  std::function<void(uint64_t)> on_read = [](uint64_t /*bytes*/) {};
};

// What did not reach the totals.
struct Diagnostics {
  uint64_t unreadable = 0;
  std::vector<std::string> examples;  // the first few, as "FILE:LINE: CAUSE"
  std::vector<std::string> skipped;   // files in folders that are of no known format
  std::map<std::string_view, uint64_t> remarks;
};

Result<Diagnostics> read_inputs(std::vector<Input> inputs, const InputOptions& options,
                                RecordSink& sink);

}  // namespace cputally::report
