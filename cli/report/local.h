// Where the schedulers on this machine keep their records.
#pragma once

#include <functional>

#include "cli/report/query.h"

namespace cputally::cli {

struct LocalSource {
  std::string name;
  std::string_view format;
  std::vector<std::string> paths;    // either files and folders,
  std::vector<std::string> command;  // or a program that prints the records
};

// Those that exist, in the order in which to try them.
std::vector<LocalSource> local_sources(const Query& query);

using ReadInputs = std::function<Result<report::Diagnostics>(std::vector<report::Input>)>;
Result<report::Diagnostics> read_local(const LocalSource& source, const Query& query,
                                       const ReadInputs& read);

}  // namespace cputally::cli
