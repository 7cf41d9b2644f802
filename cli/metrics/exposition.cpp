#include "cli/metrics/exposition.h"

#include <unordered_set>

#include "cli/jobs/selection.h"
#include "cli/table.h"

namespace cputally::cli {
namespace {

// One label that is not UTF-8 would make node_exporter drop the whole file.
void add_label(std::string& out, std::string_view name, std::string_view value) {
  if (value.empty()) return;
  out.append(out.empty() ? "" : ",").append(name).append("=\"");
  for (const char c : printable(value)) {
    if (c == '\\' || c == '"') out += '\\';
    out += c;
  }
  out += '"';
}

class Family {
 public:
  Family(std::string_view name, std::string_view type, std::string_view help)
      : name_(name),
        head_(concat("# HELP ", name, ' ', help, "\n# TYPE ", name, ' ', type, '\n')) {}

  void add(std::string_view labels, std::string_view more_labels, std::string_view value) {
    series_ += name_;
    if (!labels.empty()) series_.append(1, '{').append(labels).append(more_labels).append(1, '}');
    series_.append(1, ' ').append(value).append(1, '\n');
  }

  void write_to(std::string& out) const {
    if (!series_.empty()) out.append(head_).append(series_);
  }

 private:
  std::string_view name_;
  std::string head_;
  std::string series_;
};

}  // namespace

std::string exposition(const std::vector<const LiveJob*>& jobs, const NodeUse& node,
                       MetricsMemory& memory) {
  Family time("cputally_job_cpu_seconds_total", "counter", "CPU time of a job on this node.");
  Family cores("cputally_job_cores", "gauge", "Cores allocated to a job on this node.");
  Family info("cputally_job_info", "gauge", "A job's queue and name, and its figure's quality.");
  Family count("cputally_jobs", "gauge", "Jobs on this node.");
  Family machine("cputally_node_cpu_seconds_total", "counter", "CPU time of the whole node.");
  Family non_job("cputally_non_job_cpu_seconds_total", "counter",
                 "CPU time of everything on this node that is not a job.");

  std::unordered_set<std::string> taken;
  for (const LiveJob* job : jobs) {
    std::string labels;
    add_label(labels, "scheduler", job->info.scheduler);
    add_label(labels, "jobid", job->info.id);  // Prometheus keeps "job" for itself
    add_label(labels, "user", job->info.user);
    // Two daemons on a host can use one slot name, and a repeated series fails the scrape.
    if (!taken.insert(labels).second) add_label(labels, "twin", concat(job->identity));
    if (job->usage) {
      const CpuTime used = memory.job_time(job->identity, job->usage->time);
      time.add(labels, ",mode=\"user\"", exact_seconds(used.user));
      time.add(labels, ",mode=\"system\"", exact_seconds(used.system));
    }
    if (job->info.cores) cores.add(labels, "", concat(*job->info.cores));
    add_label(labels, "queue", job->info.queue);
    add_label(labels, "name", job->info.name);
    add_label(labels, "quality", quality_word(job->usage));
    info.add(labels, "", "1");
  }
  count.add("", "", concat(jobs.size()));
  if (node.machine) machine.add("", "", exact_seconds(*node.machine));
  if (const auto other = memory.non_job_time(node)) non_job.add("", "", exact_seconds(*other));

  std::string out;
  for (const Family* family : {&time, &cores, &info, &count, &machine, &non_job}) {
    family->write_to(out);
  }
  return out;
}

}  // namespace cputally::cli
