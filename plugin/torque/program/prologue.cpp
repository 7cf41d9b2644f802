#include <pwd.h>
#include <unistd.h>

#include <filesystem>

#include "node/proc.h"
#include "plugin/torque/common/mom_config.h"
#include "plugin/torque/common/settings.h"
#include "plugin/torque/program/events.h"
#include "plugin/torque/program/formats.h"
#include "plugin/torque/program/run.h"

namespace cputally::torque {
namespace {

struct PrologueArguments {
  enum { job, user, group, name, limits, queue, account, script, count };
};

// Makes a cgroup and a ticket for it by going there ourselves. A sister's prologue is a child of
// pbs_mom itself, and no task exists yet.
Status open_own_group(Node& node, Job& job, const Event& event, const Run& run) {
  const JobInfo& info = job.state().info;
  const passwd* owner = ::getpwnam(info.user.c_str());
  if (owner == nullptr) return fail("user ", info.user, " is unknown here");
  const auto before = read_proc(0, "cgroup");
  if (!before) return pass(before);
  if (auto attached = job.attach(::getpid()); !attached) return attached;
  const Source& group = job.state().sources.back();
  if (!group.is_ours()) return fail("Torque makes cgroups now. Run cputally setup torque again.");
  Status issued = join::issue(ticket_of(info.id), owner->pw_uid, node.cgroups(), group, *before);
  if (!issued) return issued;
  if (!run.is_first_node()) return {};
  // The prologue's parent becomes the job's shell, so Torque's own cput counts the prologue too.
  return job.attach(run.shell).and_then([&] { return job.attach(event.script); });
}

Status find_torques_group(Job& job, const Run& run) {
  if (const auto found = job.sample(); !found) {
    return fail(found.error().message, ". If Torque was rebuilt, run cputally setup torque again.");
  }
  if (run.is_first_node()) return job.attach(run.shell);
  job.close();
  return {};
}

}  // namespace

Status prologue(const Event& event, const Log::Sink& log) {
  using At = PrologueArguments;
  // A $presetup_prologue has one argument more, and pbs_mom itself for a parent.
  if (event.arguments.size() != At::count) return {};
  const std::string id = event.arguments[At::job];
  auto node = Node::open({.log = log});
  if (!node) return pass(node);
  if (!(*node)->is_included()) return {};

  const Settings settings = Settings::of(event.home);
  if (!settings.has_cgroups &&
      MomConfig::of(event.home).value("job_starter") != starter_path(event.home)) {
    return fail("not measured: $job_starter is no longer ours in ", config_path(event.home),
                ". Run cputally setup torque.");
  }
  if (!settings.has_cgroups && is_newer_than_mom(since_path(event.home), event.home)) {
    return fail("not measured: pbs_mom has not been restarted since cputally setup torque");
  }
  Run run{.program = std::filesystem::read_symlink("/proc/self/exe"),
          .home = event.home,
          .job_file = std::filesystem::path(event.arguments[At::script]).replace_extension("JB"),
          .has_ticket = !settings.has_cgroups};
  Allocation allocation;  // a sister learns it only after its prologue
  if (event.number == 0) {
    run.shell = event.mom;
    run.shell_parent = read_process_stat(run.shell).value_or(ProcessStat()).parent;
    allocation = parse_node_file(read_file(concat(event.home, "/aux/", id), 64 << 20).value_or(""));
    run.nodes = allocation.nodes;
  }
  auto job = Job::open(**node, {.info = job_info_of<At>(event, allocation),
                                .keeper_pid = run.is_first_node() ? run.shell : event.script,
                                .keeper_path = run_path(id)});
  if (!job) return pass(job);
  // One of the site's scripts has handed over to another.
  if ((*job)->state().attaches != 0) return {};

  forget_run(id);
  Status begun =
      run.has_ticket ? open_own_group(**node, **job, event, run) : find_torques_group(**job, run);
  if (begun) begun = run.save(id);
  if (!begun) {
    forget_run(id);
    (*job)->mark(Gap::attach_failed);
    (*job)->end();
    (*job)->close();
  }
  return begun;
}

}  // namespace cputally::torque
