#include <memory>

#include "cli/jobs/options.h"
#include "cli/metrics/metrics.h"

namespace cputally::cli {
namespace {

Action declare_metrics(CLI::App& app) {
  auto options = std::make_shared<MetricsOptions>();
  app.add_option("-o,--output", options->output, "Replace FILE atomically, and print nothing")
      ->type_name("FILE");
  add_cgroup_root(app, options->cgroup_root);
  app.footer(
      "Example:\n  cputally metrics --output /var/lib/prometheus/node-exporter/cputally.prom");
  return [options](const Common&) { return write_metrics(*options); };
}

const Command kMetrics("metrics", "Write this node's jobs as Prometheus text", declare_metrics);

}  // namespace
}  // namespace cputally::cli
