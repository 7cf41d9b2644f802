#include "cli/run/summary.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <vector>

#include "cli/format.h"
#include "cli/table.h"
#include "core/rate.h"

namespace cputally::cli {
namespace {

struct SummaryField {
  std::string name;
  std::optional<std::string> value;
  bool is_text = false;
};

template <class T, class Spell>
std::optional<std::string> spelled(const std::optional<T>& value, Spell spell) {
  return value ? std::optional<std::string>(spell(*value)) : std::nullopt;
}

void add_times(std::vector<SummaryField>& fields, const std::string& prefix,
               const std::optional<CpuTime>& time) {
  for (const auto& [name, part] : {std::pair{"user", time.value_or(CpuTime()).user},
                                   {"system", time.value_or(CpuTime()).system},
                                   {"total", time.value_or(CpuTime()).total()}}) {
    fields.push_back({concat(prefix, name, "_seconds"),
                      time ? std::optional(exact_seconds(part)) : std::nullopt});
  }
}

std::vector<SummaryField> fields_of(const RunSummary& run) {
  const auto only_if = [](bool is_known, const std::string& value) {
    return is_known ? std::optional(value) : std::nullopt;
  };
  const Figure& figure = run.figure;
  std::vector<SummaryField> fields{
      {"scheduler", spelled(run.job, [](const JobGroup& job) { return job.scheduler; }), true},
      {"job", spelled(run.job, [](const JobGroup& job) { return job.id; }), true}};
  add_times(fields, "", figure.time);
  fields.insert(
      fields.end(),
      {{"quality", std::string(name_of(figure.quality)), true},
       {"reason", only_if(!figure.why_partial.empty(), figure.why_partial), true},
       {"elapsed_seconds", exact_seconds(run.elapsed)},
       {"average_cores", spelled(cores_used(figure.time.total(), run.elapsed),
                                 [](double cores) { return fmt::format("{:.3f}", cores); })},
       {"exit_code", only_if(WIFEXITED(run.status), concat(WEXITSTATUS(run.status)))},
       {"signal", only_if(WIFSIGNALED(run.status), concat(WTERMSIG(run.status)))}});
  add_times(fields, "rest_of_job_", run.rest_of_job());
  return fields;
}

std::string summary_as_json(const RunSummary& run) {
  std::string text;
  for (const auto& [name, value, is_text] : fields_of(run)) {
    text += concat(text.empty() ? "{\"" : ",\"", name,
                   "\":", value && is_text ? json_text(*value) : value.value_or("null"));
  }
  return text + "}\n";
}

std::string summary_as_csv(const RunSummary& run) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const auto& [name, value, is_text] : fields_of(run)) {
    names.push_back(name);
    values.push_back(value && is_text ? csv_text(*value) : value.value_or(""));
  }
  return csv_line(names) + csv_line(values);
}

std::string summary_as_table(const RunSummary& run) {
  const bool is_exact = run.figure.quality == Quality::final;
  Table table({{"", Column::word},
               {"USER"},
               {"SYSTEM"},
               {"TOTAL"},
               {"ELAPSED"},
               {"CORES"},
               {"QUALITY", Column::word}});
  const auto add = [&](const char* what, const CpuTime& time, const char* bound) {
    const auto cores = cores_used(time.total(), run.elapsed);
    table.add({what, human_duration(time.user), human_duration(time.system),
               human_duration(time.total()), human_duration(run.elapsed),
               cores ? fmt::format("{:.2f}", *cores) : "-", is_exact ? "final" : bound});
  };
  add("command", run.figure.time, "lower bound");
  if (const auto rest = run.rest_of_job()) add("rest of job", *rest, "upper bound");
  return table.render({}) +
         (is_exact ? "" : concat("Why: ", printable(run.figure.why_partial), '\n'));
}

}  // namespace

std::optional<CpuTime> RunSummary::rest_of_job() const {
  return job_meanwhile ? std::optional(without(*job_meanwhile, figure.time)) : std::nullopt;
}

std::string render_summary(const RunSummary& summary, std::string_view format) {
  if (format == "json") return summary_as_json(summary);
  return format == "csv" ? summary_as_csv(summary) : summary_as_table(summary);
}

}  // namespace cputally::cli
