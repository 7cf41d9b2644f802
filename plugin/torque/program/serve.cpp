#include "plugin/torque/program/serve.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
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

// pbs_mom asks about every job whenever any child of its exits.
constexpr std::chrono::seconds kSaveEvery(10);

struct Watched {
  pid_t shell = 0;
  std::unique_ptr<Job> job;
  std::map<pid_t, ProcessStat> tasks;  // as last seen
  std::chrono::steady_clock::time_point next_save = std::chrono::steady_clock::now() + kSaveEvery;
  bool has_complained = false;

  // pbs_mom does not tell the plug-in its cput. This is what it is made of, and finer.
  SchedulerFigure see(std::string_view pids) {
    while (!pids.empty()) {
      const auto pid = parse_number<pid_t>(take_until(pids, ' '));
      if (!pid || tasks[*pid].has_exited) continue;
      const auto now = read_process_stat(*pid);
      if (now && now->parent == ::getppid()) {
        tasks[*pid] = *now;
      } else {
        tasks[*pid].has_exited = true;
      }
    }
    Nanos total{};
    for (const auto& [pid, task] : tasks) total += (task.own + task.waited).total();
    return {.total = total};
  }

  // The task whose exit ends the job; 0 for a pbs_mom that did not start it.
  pid_t top_task(const Run& run) const {
    if (tasks.contains(run.shell)) return run.shell;
    return tasks.contains(run.shell_parent) ? run.shell_parent : 0;
  }
};

class Server {
 public:
  explicit Server(std::string home) : home_(std::move(home)) {}

  std::string answer(std::string_view question) {
    id_ = take_until(question, ' ');
    auto run = Run::load(id_);
    if (!run || !run->is_first_node()) return "0";
    if (run->result) {
      forget_run(id_);
      // With a task at work, this is a rerun whose prologue has not replaced the file.
      Watched now;
      now.see(question);
      const bool is_over =
          std::ranges::all_of(now.tasks, [](const auto& task) { return task.second.has_exited; });
      return is_over ? "0 " + *run->result : "0";
    }
    Watched& watched = watched_[id_];
    const auto usage = measure(watched, *run, question);
    if (!usage && !std::exchange(watched.has_complained, true)) log(usage.error().message);
    return concat(watched.top_task(*run), ' ',
                  usage ? resources_of(*usage, factor_for(*node_, *run), run->nodes) : "");
  }

  void tidy() {
    sweep_runs();
    std::erase_if(watched_, [](const auto& entry) { return !Run::load(entry.first); });
  }

  size_t size() const { return watched_.size(); }

 private:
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

  Result<Usage> measure(Watched& watched, Run& run, std::string_view pids) {
    if (const Status open = watch(watched, run); !open) return pass(open);
    Job& job = *watched.job;
    const SchedulerFigure torques = watched.see(pids);
    const CpuTime brought = join::brought(ticket_of(id_));
    const pid_t top = watched.top_task(run);
    if (top == 0 || !watched.tasks[top].has_exited) {
      auto usage = job.sample().map([&](Usage ours) {
        ours.time += brought;
        return reconcile(ours, torques);
      });
      if (const auto now = std::chrono::steady_clock::now();
          now > watched.next_save || (usage && usage->quality == Quality::partial)) {
        job.close();  // keeps the sample, and any gap, for the epilogue
        watched.next_save = now + kSaveEvery;
      }
      if (!usage || usage->quality == Quality::partial) return usage;
      if (join::missed(ticket_of(id_))) usage->quality = Quality::partial;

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
