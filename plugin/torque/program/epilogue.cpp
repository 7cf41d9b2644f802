#include <algorithm>

#include "admin/program.h"
#include "plugin/torque/common/mom_config.h"
#include "plugin/torque/common/settings.h"
#include "plugin/torque/program/events.h"
#include "plugin/torque/program/formats.h"
#include "plugin/torque/program/run.h"

namespace cputally::torque {
namespace {

struct EpilogueArguments {
  enum { job, user, group, name, session, limits, used, queue, account, status, script, count };
};

// Only a node with an operator's rights may set it, so a refusal is no fault.
void set_comment(const Node& node, const Settings& settings, const std::string& job,
                 const std::string& resources) {
  if (settings.qalter.empty() || resources.empty()) return;
  const auto set = admin::output_of(
      {.arguments = {settings.qalter, "-W", concat("comment=\"", resources, '"'), job},
       .deadline = std::chrono::milliseconds(1200)});
  if (!set) node.log()(LogLevel::info, "job ", job, ": no comment: ", set.error().message);
}

// For a job without a run file: it was never measured, or that file is lost and a cgroup is left.
void clear_up(const std::string& id, const Log::Sink& log) {
  forget_run(id);
  const auto node = Node::open({.log = log});
  if (!node) return;  // the prologue has said why
  const auto job = Job::open(**node, {.info = {.scheduler = kScheduler, .id = id}});
  if (!job) return;
  (*job)->sample();
  if (std::ranges::none_of((*job)->state().sources, &Source::is_ours)) return;
  (*job)->mark(Gap::state_lost);
  log(LogLevel::warning,
      concat(run_path(id), " is lost or damaged, so there is only a lower bound"));
  (*job)->end();
  (*job)->close();
}

}  // namespace

Status epilogue(const Event& event, const Log::Sink& log) {
  using At = EpilogueArguments;
  if (event.arguments.size() < At::count) return {};
  const std::string id = event.arguments[At::job];
  auto run = Run::load(id);
  if (!run) {
    clear_up(id, log);
    return {};
  }
  if (run->result) return {};
  // What a crash left of an earlier run, whose figure this one must not get.
  if (run->is_first_node() != (event.number == 0)) return {};
  auto node = Node::open({.log = log});
  if (!node) {
    forget_run(id);
    return pass(node);
  }

  const std::string saved = read_file(run->job_file, 64 << 20).value_or("");
  const Allocation allocation = parse_exec_host(job_attribute(saved, "exec_host"), event.number);
  auto job = Job::open(**node, {.info = job_info_of<At>(event, allocation)});
  if (!job) return pass(job);

  const double factor = factor_for(**node, *run);
  // The first node draws a cookie for each run, and gives it to the others.
  Ending ending{.cpu_factor = factor,
                .run = std::string(job_attribute(saved, "cookie").substr(0, 8))};
  ending.before_attach = join::brought(ticket_of(id));
  // The first node's cput holds its sisters' too.
  if (const auto cput = parse_cput(event.arguments[At::used]);
      cput && (!run->is_first_node() || run->nodes == 1)) {
    ending.scheduler.total = from_seconds(to_seconds(*cput) / torques_factor(*run));
  }
  if (missed_tasks(id, *run)) {
    (*job)->mark(Gap::attach_failed);
    (*node)->log()(LogLevel::warning, "job ", id, ": only a lower bound, because the starter or ",
                   "cputally-join did not put every task in its cgroup. Run cputally doctor.");
  }
  const auto usage = (*job)->end(ending);
  run->result = usage ? resources_of(*usage, factor, run->nodes) : "";

  // A pbs_mom that was restarted under the job calls the plug-in for the last time only now.
  const Settings settings = Settings::of(event.home);
  const bool was_restarted = !is_newer_than_mom(run_path(id), event.home);
  const bool is_awaited =
      settings.has_plugin && run->is_first_node() && !run->is_recorded && run->save(id);
  if (run->is_recorded || (is_awaited && was_restarted && !run->result->empty())) {
    (*job)->mark_recorded();
  }
  join::withdraw(ticket_of(id));
  sweep_runs();
  (*job)->close();
  if (!is_awaited) forget_run(id);
  if (!settings.has_plugin && run->is_first_node()) set_comment(**node, settings, id, *run->result);
  return usage ? Status() : pass(usage);
}

}  // namespace cputally::torque
