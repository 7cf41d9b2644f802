// The input as each text that the Torque adapter reads.
#include <cstdlib>

#include "plugin/torque/common/mom_config.h"
#include "plugin/torque/common/settings.h"
#include "plugin/torque/program/formats.h"
#include "plugin/torque/program/run.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cputally::torque;
  const std::string text(reinterpret_cast<const char*>(data), size);
  if (!(MomConfig(text).cputmult() > 0)) std::abort();
  if (parse_cput(text).value_or(cputally::Nanos{}).count() < 0) std::abort();
  if (parse_exec_host(job_attribute(text, "exec_host"), 0).nodes > size) std::abort();
  const std::string settings = Settings::parse(text).text();
  if (Settings::parse(settings).text() != settings) std::abort();
  if (const auto run = Run::parse(text); run && !Run::parse(run->text())) std::abort();
  return 0;
}
