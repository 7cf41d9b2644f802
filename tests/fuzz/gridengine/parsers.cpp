// A task's spool files, which hold its owner's text, and what qconf prints.
#include <cstdint>
#include <cstdlib>

#include "plugin/gridengine/admin/cell.h"
#include "plugin/gridengine/task/spool.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cputally;
  using namespace cputally::gridengine;
  const std::string_view input(reinterpret_cast<const char*>(data), size);

  const auto info = parse_task_config(input);
  if (info && info->id.find_first_not_of("0123456789.") != std::string::npos) std::abort();

  const CpuTime time{std::chrono::milliseconds(1500), std::chrono::milliseconds(250)};
  if (parse_task_usage(input) && parse_task_usage(with_cpu_time(input, time)) != time) std::abort();

  const Settings settings = parse_settings(input);
  if (parse_settings(settings_text(settings)).size() != settings.size()) std::abort();
  return 0;
}
