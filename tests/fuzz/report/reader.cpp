// Any bytes, read as one format: nothing crashes, and every way of grouping has the same total.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "report/findings.h"
#include "report/input.h"
#include "report/selection.h"

extern "C" const char* const fuzzed_format;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace cputally;
  using namespace cputally::report;
  std::vector<Input> inputs;
  for (std::string_view rest(data, size); !rest.empty() && inputs.size() < 3;) {
    Fd file(::memfd_create("input", MFD_CLOEXEC));
    if (!write_all(file.get(), take_until(rest, '\f'), "input")) std::abort();
    ::lseek(file.get(), 0, SEEK_SET);
    inputs.push_back({"input", std::move(file)});
  }
  InputOptions options{fuzzed_format};
  if (size % 2 == 1) options.reader.fields = "JobID,JobName,User,TotalCPU";

  Tally jobs({Key::job, Key::day});
  Tally hosts({Key::host});
  Findings findings;
  Selection selection({}, {&jobs, &hosts, &findings});
  if (!read_inputs(std::move(inputs), options, selection)) return 0;
  findings.list();
  for (const Tally* tally : {&jobs, &hosts}) {
    Nanos sum{};
    for (const Row& row : tally->rows()) sum += row.totals.total().value_or(Nanos{});
    if (sum < Nanos{} || sum != tally->total().total().value_or(Nanos{})) std::abort();
  }
  return 0;
}
