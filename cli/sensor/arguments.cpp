#include <memory>

#include "cli/command.h"
#include "cli/sensor/sensor.h"

namespace cputally::cli {
namespace {

Action declare_sensor(CLI::App& app) {
  auto options = std::make_shared<SensorOptions>();
  app.add_option("scheduler", options->scheduler, sensor_names())->required()->type_name("");
  app.add_option("--interval", options->interval_seconds, "Time between readings")
      ->type_name("SECONDS");
  app.add_option("--cgroup-root", options->cgroup_root, "Read DIR, not /sys/fs/cgroup")
      ->type_name("DIR");
  app.footer(
      "The scheduler starts this itself after `cputally setup`.\n\n"
      "Example:\n  echo | cputally sensor gridengine");
  return [options](const Common&) { return sensor(*options); };
}

const Command kSensor("sensor", "Report the CPU load of jobs and of all else to a scheduler",
                      declare_sensor);

}  // namespace
}  // namespace cputally::cli
