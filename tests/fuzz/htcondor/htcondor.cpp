// The input as a job's ad, as a note to put in one, and as a process's stat file.
#include <cstdlib>

#include "node/process_tree.h"
#include "plugin/htcondor/chirp.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const auto& attribute : cputally::htcondor::without_figure(text, text)) {
    const std::string& expression = attribute.expression;
    if (expression.size() > 993 || expression.find('\n') != std::string::npos) std::abort();
  }
  const auto times = cputally::parse_process_times(text);
  if (times && (times->own + times->waited).total().count() < 0) std::abort();
  return 0;
}
