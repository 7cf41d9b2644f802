// The input as a job's ad, and as a note to put in one.
#include <cstdlib>

#include "plugin/htcondor/chirp.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const auto& attribute : cputally::htcondor::without_figure(text, text)) {
    const std::string& expression = attribute.expression;
    if (expression.size() > 993 || expression.find('\n') != std::string::npos) std::abort();
  }
  return 0;
}
