#include "plugin/slurm/admin/plugstack.h"
#include "plugin/slurm/admin/setup.h"

namespace cputally::slurm {
namespace {

Result<Host> this_host() {
  const auto path = find_slurm_conf();
  if (!path) {
    return fail("found no slurm.conf. Run this on a Slurm host (the controller, if Slurm is ",
                "configless), or name the file in SLURM_CONF");
  }
  return SlurmConf::load(*path).map([](SlurmConf conf) {
    return Host{std::move(conf), installed_release(), find_slurm_program("slurmd").has_value()};
  });
}

template <auto plan>
Result<admin::Plan> plan_here(const admin::Context& context) {
  return this_host().and_then([&](const Host& host) { return plan(context, host); });
}

Result<std::string> bare_lines(const admin::Context& context) {
  return stack_line(context.installed).map([](const std::string& line) { return line + '\n'; });
}

std::vector<admin::Finding> examine_here(const admin::Context& context) {
  if (!find_slurm_conf()) return {};
  const auto host = this_host();
  if (!host) return {{admin::Verdict::failure, host.error().message}};
  return examine(context, *host);
}

const admin::Registration kSlurm({.name = "slurm",
                                  .install = plan_here<plan_install>,
                                  .remove = plan_here<plan_removal>,
                                  .print = bare_lines,
                                  .check = examine_here});

}  // namespace
}  // namespace cputally::slurm
