#include <memory>

#include "cli/doctor/doctor.h"
#include "cli/jobs/options.h"

namespace cputally::cli {
namespace {

Action declare_doctor(CLI::App& app) {
  auto options = std::make_shared<DoctorOptions>();
  auto* quick = app.add_flag("--quick", options->quick, "Burn and create nothing; for monitoring");
  app.add_flag("--clean", options->clean, "First clear up after jobs that have ended")
      ->excludes(quick);
  app.add_option("--capture", options->capture, "Save the cgroup counters, for --cgroup-root")
      ->type_name("FILE");
  add_format(app, options->format);
  app.footer(
      "Exits with 1 if a check fails, and with 0 after warnings.\n\n"
      "Example:\n  sudo cputally doctor --capture node.tar.gz");
  return [options](const Common& common) {
    options->config = common.config;
    return examine_node(*options);
  };
}

const Command kDoctor("doctor", "Check that this node will give right figures", declare_doctor);

}  // namespace
}  // namespace cputally::cli
