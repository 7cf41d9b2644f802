#include "plugin/torque/program/serve.h"

#include <poll.h>
#include <unistd.h>

#include <iostream>
#include <map>

#include "node/proc.h"
#include "plugin/torque/common/mom_log.h"
#include "plugin/torque/common/protocol.h"
#include "plugin/torque/program/formats.h"
#include "plugin/torque/program/run.h"

namespace cputally::torque {
namespace {

constexpr std::chrono::milliseconds kTidyAfter(5'000);
constexpr std::chrono::milliseconds kLeaveAfter(60'000);

struct Watched {
  pid_t shell = 0;
  std::unique_ptr<Job> job;
  std::map<pid_t, Process> tasks;  // as last seen
  bool has_complained = false;

  // pbs_mom does not tell the plug-in its cput. This is what it is made of, and finer.
  SchedulerFigure see(std::string_view pids) {
    while (!pids.empty()) {
      const auto pid = parse_number<pid_t>(take_until(pids, ' '));
      if (!pid || tasks[*pid].has_exited) continue;
      const auto now = parse_process(read_proc(*pid, "stat").value_or(""));
      if (now && now->parent == ::getppid()) {
        tasks[*pid] = *now;
      } else {
        tasks[*pid].has_exited = true;
      }
    }
    Nanos total{};
    for (const auto& [pid, task] : tasks) total += task.time;
    return {.total = total};
  }

  // Never, for a pbs_mom that did not start it.
  bool shell_has_exited() const { return tasks.contains(shell) && tasks.at(shell).has_exited; }
};

class Server {
 public:
  explicit Server(std::string home) : home_(std::move(home)) {}

  std::string answer(std::string_view question) {
    id_ = take_until(question, ' ');
    const bool may_be_last = take_until(question, ' ') == kReap;
    auto run = Run::load(id_);
    if (!run || !run->is_first_node()) return {};
    if (run->result) {
      // Unless pbs_mom names another shell: then this is a rerun whose prologue failed.
      const bool is_this_run = names_shell(question, run->shell);
      forget_run(id_);
      return is_this_run ? *run->result : "";
    }
    const auto usage = measure(*run, may_be_last, question);
    if (usage) return resources_of(*usage, factor_for(*node_, *run), run->nodes);
    if (!std::exchange(watched_[id_].has_complained, true)) log(usage.error().message);
    return {};
  }

  void tidy() {
    sweep_runs();
    std::erase_if(watched_, [](const auto& entry) { return !Run::load(entry.first); });
  }

  size_t size() const { return watched_.size(); }

 private:
  static bool names_shell(std::string_view pids, pid_t shell) {
    return pids.empty() ||
           concat(' ', pids, ' ').find(concat(' ', shell, ' ')) != std::string::npos;
  }

  void log(const std::string& line) const { log_to_mom(home_, id_, printable(line)); }

  Status watch(Watched& watched, const Run& run) {
    if (watched.job && watched.shell == run.shell) return {};
    if (!node_) {
      // The epilogue logs whatever makes a figure partial.
      auto node = Node::open({});
      if (!node) return pass(node);
      node_ = std::move(*node);
    }
    auto job = Job::open(*node_, {.info = {.scheduler = kScheduler, .id = id_}});
    if (!job) return pass(job);
    watched = {.shell = run.shell, .job = std::move(*job)};
    return {};
  }

  Result<Usage> measure(Run& run, bool may_be_last, std::string_view pids) {
    Watched& watched = watched_[id_];
    if (const Status open = watch(watched, run); !open) return pass(open);
    Job& job = *watched.job;
    const SchedulerFigure torques = watched.see(pids);
    const CpuTime brought = join::brought(ticket_of(id_));
    if (!watched.shell_has_exited()) {
      auto usage = job.sample().map([&](Usage ours) {
        ours.time += brought;
        return reconcile(ours, torques);
      });
      if (!may_be_last) job.close();  // keeps the sample, in case the cgroup is lost
      if (!usage || usage->quality == Quality::partial) return usage;
      if (join::missed(ticket_of(id_))) usage->quality = Quality::partial;
      if (may_be_last && usage->quality == Quality::running) usage->quality = Quality::final;
      return usage;
    }

    // The job is not closed: that is for the epilogue, once pbs_mom has killed what is left.
    if (missed_tasks(id_, run)) job.mark(Gap::attach_failed);
    const auto usage = job.end({.scheduler = torques, .before_attach = brought});
    if (usage && usage->gap == Gap::left_cgroup) job.mark(Gap::left_cgroup);
    run.is_recorded = usage && usage->quality == Quality::final;
    if (run.is_recorded) run.save(id_);
    watched.job.reset();
    return usage;
  }

  std::string home_;
  std::string id_;  // of the job being asked about
  std::unique_ptr<Node> node_;
  std::map<std::string, Watched> watched_;
};

}  // namespace

void serve(const std::string& home) {
  std::ios::sync_with_stdio(false);
  Server server(home);
  auto tidied = std::chrono::steady_clock::now();
  auto asked = tidied;
  for (std::string question;;) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    const bool is_asked = ::poll(&input, 1, static_cast<int>(kTidyAfter.count())) > 0;
    const auto now = std::chrono::steady_clock::now();
    if (is_asked) {
      if (!std::getline(std::cin, question)) return;
      std::cout << server.answer(question) + '\n' << std::flush;
      asked = now;
    }
    if (now - tidied < kTidyAfter) continue;
    server.tidy();
    tidied = now;
    if (server.size() == 0 && now - asked > kLeaveAfter) return;
  }
}

}  // namespace cputally::torque
