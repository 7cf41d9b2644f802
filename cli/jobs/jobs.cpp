#include "cli/jobs/jobs.h"

#include <sys/utsname.h>

#include <algorithm>
#include <cstdio>

#include "cli/exit_status.h"
#include "cli/format.h"
#include "cli/jobs/capture.h"
#include "cli/table.h"

namespace cputally::cli {
namespace {

using LiveJobs = std::vector<const LiveJob*>;

struct ThreeTimes {
  std::optional<Nanos> user, system, total;
};

ThreeTimes times_of(const std::optional<Usage>& usage) {
  if (!usage) return {};
  return {usage->time.user, usage->time.system, usage->time.total()};
}

std::string jobs_table(const LiveJobs& jobs, const Display& display) {
  const auto any_has = [&](auto member) {
    return std::ranges::any_of(jobs, [&](auto* job) { return !(job->info.*member).empty(); });
  };
  const bool is_mixed = jobs.front()->info.scheduler != jobs.back()->info.scheduler;
  std::vector<Column> columns{
      {"JOB", Column::name},    {"OWNER", Column::name}, {"CORES"}, {"USER"}, {"SYSTEM"}, {"TOTAL"},
      {"QUALITY", Column::word}};
  std::vector<std::string JobInfo::*> labels;
  const auto add_label = [&](const char* title, std::string JobInfo::*member, int dispensable) {
    columns.push_back({title, Column::name, dispensable});
    labels.push_back(member);
  };
  if (is_mixed) add_label("SCHEDULER", &JobInfo::scheduler, 1);
  if (any_has(&JobInfo::queue)) add_label("QUEUE", &JobInfo::queue, 3);
  if (any_has(&JobInfo::name)) add_label("NAME", &JobInfo::name, 2);

  Table table(std::move(columns));
  const auto row = [](std::string id, std::string owner, std::string cores,
                      const std::optional<Usage>& usage) {
    const auto [user, system, total] = times_of(usage);
    return std::vector{std::move(id),        std::move(owner),       std::move(cores),
                       human_duration(user), human_duration(system), human_duration(total),
                       quality_word(usage)};
  };
  const auto or_dash = [](const std::string& text) { return text.empty() ? "-" : text; };
  for (const LiveJob* job : jobs) {
    const JobInfo& info = job->info;
    auto cells =
        row(info.id, or_dash(info.user), info.cores ? concat(*info.cores) : "-", job->usage);
    for (const auto member : labels) cells.push_back(or_dash(info.*member));
    table.add(std::move(cells));
    for (const LiveStep& step : job->steps) {
      table.add(row(concat(info.id, '.', step.step), "", "", step.usage));
    }
  }
  return table.render(display);
}

void add_json_text(std::string& out, std::string_view key, const std::string& text) {
  out.append(key).append(text.empty() ? "null" : json_text(text));
}

void add_json_figure(std::string& out, const std::optional<Usage>& usage, const std::string& why) {
  const auto [user, system, total] = times_of(usage);
  out.append(",\"user_seconds\":").append(json_seconds(user));
  out.append(",\"system_seconds\":").append(json_seconds(system));
  out.append(",\"total_seconds\":").append(json_seconds(total));
  add_json_text(out, ",\"quality\":", usage ? quality_word(usage) : "");
  add_json_text(out, ",\"problem\":", why);
}

std::optional<Nanos> age_of(const LiveJob& job, WallTime now) {
  return job.start && *job.start <= now ? std::optional<Nanos>(now - *job.start) : std::nullopt;
}

std::string jobs_json(const LiveJobs& jobs, const std::string& host, bool with_steps) {
  const WallTime now = wall_now();
  std::string out = "[";
  out.reserve(jobs.size() * 320);
  for (const LiveJob* job : jobs) {
    const JobInfo& info = job->info;
    add_json_text(out,
                  job == jobs.front() ? "\n{\"scheduler\":" : ",\n{\"scheduler\":", info.scheduler);
    add_json_text(out, ",\"job\":", info.id);
    add_json_text(out, ",\"host\":", host);
    add_json_text(out, ",\"user\":", info.user);
    add_json_text(out, ",\"queue\":", info.queue);
    add_json_text(out, ",\"name\":", info.name);
    out.append(",\"cores\":").append(info.cores ? concat(*info.cores) : "null");
    out.append(",\"elapsed_seconds\":").append(json_seconds(age_of(*job, now)));
    add_json_figure(out, job->usage, job->problem);
    if (with_steps) {
      out += ",\"steps\":[";
      for (const LiveStep& step : job->steps) {
        add_json_text(out, &step == job->steps.data() ? "{\"step\":" : ",{\"step\":", step.step);
        add_json_figure(out, step.usage, step.problem);
        out += '}';
      }
      out += ']';
    }
    out += '}';
  }
  return out += jobs.empty() ? "]\n" : "\n]\n";
}

std::string jobs_csv(const LiveJobs& jobs, const std::string& host) {
  const WallTime now = wall_now();
  std::string out =
      "scheduler,job,step,host,user,queue,name,cores,elapsed_seconds,user_seconds,system_seconds,"
      "total_seconds,quality\n";
  for (const LiveJob* job : jobs) {
    const JobInfo& info = job->info;
    const auto add_row = [&](const std::string& step, const std::optional<Usage>& usage) {
      const auto [user, system, total] = times_of(usage);
      out += csv_line(
          std::array{csv_text(info.scheduler), csv_text(info.id), csv_text(step), csv_text(host),
                     csv_text(info.user), csv_text(info.queue), csv_text(info.name),
                     info.cores && step.empty() ? concat(*info.cores) : "",
                     step.empty() ? csv_seconds(age_of(*job, now)) : "", csv_seconds(user),
                     csv_seconds(system), csv_seconds(total), usage ? quality_word(usage) : ""});
    };
    add_row("", job->usage);
    for (const LiveStep& step : job->steps) add_row(step.step, step.usage);
  }
  return out;
}

// People leave off PBS's server and HTCondor's process, and Grid Engine's or PBS's array index.
bool is_called(const JobInfo& info, std::string_view id) {
  id = id.substr(0, id.find("[]"));
  if (info.id == id) return true;
  const auto continues = [](std::string_view whole, std::string_view start, std::string_view by) {
    return whole.size() > start.size() && whole.starts_with(start) &&
           by.find(whole[start.size()]) != std::string_view::npos;
  };
  // A cgroup may bear less of the server's name than qstat prints; 7.0 is a step of job 7.
  return continues(info.id, id, ".[@") || continues(id, info.id, ".");
}

void warn_of_problems(const LiveJob& job) {
  if (!job.problem.empty()) warn(describe_problem(job.info, job.usage.has_value(), job.problem));
  for (const LiveStep& step : job.steps) {
    if (step.problem.empty() || step.problem == job.problem) continue;
    warn(describe_problem({job.info.scheduler, job.info.id, step.step}, step.usage.has_value(),
                          step.problem));
  }
}

}  // namespace

Result<int> list_jobs(const JobsOptions& options) {
  const Selection& selection = options.selection;
  std::optional<ScratchDirectory> scratch(std::in_place);
  const auto root = unpacked_root(selection.cgroup_root, *scratch);
  if (!root) return pass(root);
  auto census = Census::open({.cgroup_root = *root, .with_steps = options.steps});
  if (!census) return pass(census);
  if (const Status swept = census->sweep(); !swept) return pass(swept);
  scratch.reset();  // before a closed pipe can end the program

  const auto user = selection.only_user();
  LiveJobs jobs = census->jobs();
  std::erase_if(jobs, [&](const LiveJob* job) {
    const auto names_it = [&](const std::string& id) { return is_called(job->info, id); };
    return (user && job->info.user != *user) ||
           (!options.ids.empty() && std::ranges::none_of(options.ids, names_it));
  });

  utsname system{};
  if (!selection.cgroup_root) ::uname(&system);
  const std::string place = selection.cgroup_root ? concat("in ", *selection.cgroup_root)
                                                  : concat("on ", &system.nodename[0]);
  const std::string whose = user ? concat(" of ", *user, "'s") : "";
  const std::string out = options.format == "json" ? jobs_json(jobs, system.nodename, options.steps)
                          : options.format == "csv" ? jobs_csv(jobs, system.nodename)
                          : !jobs.empty()           ? jobs_table(jobs, display_of_stdout())
                          : options.ids.empty()
                              ? printable(concat("No jobs", whose, ' ', place)) + ".\n"
                              : "";
  std::fwrite(out.data(), 1, out.size(), stdout);
  std::fflush(stdout);

  for (const std::string& problem : census->problems()) warn(problem);
  for (const LiveJob* job : jobs) warn_of_problems(*job);
  int status = kDone;
  for (const std::string& id : options.ids) {
    if (std::ranges::any_of(jobs, [&](auto* job) { return is_called(job->info, id); })) continue;
    warn(concat("no job ", id, whose, " has a cgroup ", place,
                "; it has ended, runs elsewhere, or is not measured (see cputally doctor)"));
    status = kFailed;
  }
  return status;
}

}  // namespace cputally::cli
