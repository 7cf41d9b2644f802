#include "admin/sensor.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <cstdlib>
#include <set>

#include "plugin/gridengine/admin/active_jobs.h"
#include "plugin/gridengine/admin/complexes.h"

namespace cputally::gridengine {
namespace {

std::string load_report(const std::string& host, std::set<std::string> queues,
                        const NodeLoad& load) {
  for (const auto& [name, queue] : load.queues) queues.insert(name);
  std::string text = "begin\n";
  const auto add = [&](const std::string& name, std::optional<double> cores) {
    if (cores) text += fmt::format("{}:{}:{:.3f}\n", host, printable(name), *cores);
  };
  for (size_t period = 0; period < Load::kPeriods.size(); ++period) {
    add(non_job_complex(period), load.non_job.average(period));
    for (const std::string& queue : queues) {
      add(queue_complex(queue, period), load.of_queue(queue).average(period));
    }
  }
  return text + "end\n";
}

admin::SensorProtocol::Report begin_reports() {
  // sge_execd sets HOST to its own name for this one.
  utsname system{};
  ::uname(&system);
  const char* named = std::getenv("HOST");
  const std::string host = named != nullptr ? named : system.nodename;

  // A queue that has had no job here has no cgroup, yet needs its zero: a threshold on a load that
  // is not reported closes the queue.
  std::set<std::string> queues;
  const char* listed = std::getenv("CPUTALLY_QUEUES");
  for (std::string_view rest = listed != nullptr ? listed : ""; !rest.empty();) {
    if (const auto queue = take_until(rest, ' '); !queue.empty()) queues.emplace(queue);
  }
  return [host, queues](const NodeLoad& load) { return load_report(host, queues, load); };
}

// sge_execd starts us in its spool.
bool every_job_is_measured() {
  static ActiveJobs jobs("active_jobs");
  return jobs.are_all_measured();
}

// Readings between the reports, which are 40 s apart by default, keep the 1 minute average true.
const admin::SensorRegistration kSensor({.name = "gridengine",
                                         .interval = std::chrono::seconds(10),
                                         .quit_line = "quit",
                                         .begin = begin_reports,
                                         .sees_every_job = every_job_is_measured});

}  // namespace
}  // namespace cputally::gridengine
