#include "plugin/htcondor/tally/follow.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "core/rate.h"
#include "node/proc.h"
#include "node/process_tree.h"
#include "node/transient.h"
#include "plugin/htcondor/chirp.h"
#include "plugin/htcondor/class_ad.h"
#include "plugin/htcondor/names.h"
#include "plugin/htcondor/tally/earlier.h"
#include "plugin/htcondor/tally/slot.h"

namespace cputally::htcondor {
namespace {

using namespace std::chrono_literals;

// The starter sends an update every five minutes, so this decides how stale that can be, and how
// much is missing from a job that is killed outright.
constexpr std::chrono::milliseconds kLongestInterval = 15s;
constexpr std::chrono::milliseconds kPatienceWhileRunning = 200ms;

constexpr std::string_view kParallelUniverse = "11";

std::string real_literal(double value) { return std::to_string(value); }

// What vouches for the figure goes last: the starter may pass on only the first few.
Attributes attributes_of(const Figure& figure, const Earlier& earlier,
                         const std::string& start_date) {
  const auto cores =
      cores_used(figure.time.total(), std::chrono::steady_clock::now() - earlier.start);
  return {{kUserSeconds, real_literal(to_seconds(figure.time.user))},
          {kSystemSeconds, real_literal(to_seconds(figure.time.system))},
          {kAverageCores, cores ? real_literal(*cores) : kUndefined},
          {kNote, figure.why_partial.empty()
                      ? kUndefined
                      : string_literal("only a lower bound: " + figure.why_partial)},
          {kQuality, string_literal(name_of(figure.quality))},
          {kStartDate, start_date}};
}

Tally begin_tally(Node& node, pid_t job) {
  if (auto slots = tally_in_slot(node, ::getppid(), job)) return std::move(*slots);
  Tally own(node, make_room_for_run(node, job), job);
  return own.has_cgroup() ? std::move(own)
                          : Tally("its slot has no cgroup that can be read; run cputally doctor");
}

CpuTime time_of_living() { return time_of_descendants(::getppid(), ::getpid()); }

// Without a cgroup.
Figure seen_so_far(Tally& tally, CpuTime& most) {
  const auto stub = read_process_stat(::getppid());
  most = advance(most, stub.value_or(ProcessStat()).waited + time_of_living());
  return tally.end(most);
}

// Nothing if the stub has gone.
std::optional<Outcome> await_outcome() {
  Outcome outcome;
  if (::read(STDIN_FILENO, &outcome, sizeof outcome) != sizeof outcome) return std::nullopt;
  return outcome;
}

Deadline deadline_in(const Outcome& outcome) {
  return after(std::chrono::milliseconds(outcome.milliseconds_left) * 9 / 10);
}

std::optional<Outcome> report_until_the_end(Tally& tally, const Chirp& chirp,
                                            const Earlier& earlier, const std::string& start_date) {
  CpuTime most;
  for (auto interval = 1000ms; !await_descriptor(STDIN_FILENO, POLLIN, after(interval));
       interval = std::min(interval * 2, kLongestInterval)) {
    const auto figure = tally.has_cgroup() ? tally.sample() : seen_so_far(tally, most);
    if (!figure) continue;
    chirp.set(attributes_of(earlier.with(*figure), earlier, start_date),
              after(kPatienceWhileRunning));
  }
  return await_outcome();
}

// At the end too, for the starter is often too busy to listen at the start.
void report_no_figure(const Chirp& chirp, const Attributes& attributes) {
  tell_stub(kReady);
  chirp.set(attributes, after(kPatienceWhileRunning));
  if (const auto outcome = await_outcome()) chirp.set(attributes, deadline_in(*outcome));
}

}  // namespace

void tell_stub(char word) { ::send(STDIN_FILENO, &word, 1, MSG_NOSIGNAL); }

void follow_job(const Result<std::unique_ptr<Node>>& node, pid_t job) {
  const auto chirp = Chirp::of_this_job();
  if (!chirp || (node && !(*node)->is_included())) return;
  const std::string ad = read_job_ad();
  const std::string start_date = start_date_in(ad);
  Earlier earlier = recall_earlier();
  if (!node)
    return report_no_figure(*chirp, without_figure(ad, "not measured: " + node.error().message));
  // Each node of a parallel job writes to the same attributes.
  if (expression_of(ad, "JobUniverse") == kParallelUniverse &&
      expression_of(ad, "MaxHosts") != "1") {
    earlier.figure = {earlier.figure.time, Quality::partial, "it is one node's share"};
  }
  Tally tally = begin_tally(**node, job);
  tell_stub(kReady);
  Attributes first = without_figure(ad, "");
  if (earlier.figure.time.total() > Nanos()) {
    first = attributes_of(earlier.with({.quality = Quality::running}), earlier, start_date);
  }
  chirp->set(first, after(kPatienceWhileRunning));

  const auto outcome = report_until_the_end(tally, *chirp, earlier, start_date);
  if (!outcome) return;
  const Deadline deadline = deadline_in(*outcome);
  if (outcome->began_unready != 0) tally.mark(Gap::attached_late);
  const CpuTime waited{std::chrono::microseconds(outcome->user_microseconds),
                       std::chrono::microseconds(outcome->system_microseconds)};
  earlier.figure =
      earlier.with(tally.end(waited + (tally.has_cgroup() ? CpuTime() : time_of_living())));
  remember_earlier(ad, earlier);

  Attributes last = attributes_of(earlier.figure, earlier, start_date);
  const Config& config = (*node)->config();
  if (config.htcondor_overwrite_remote_cpu && config.correct_totals &&
      earlier.figure.quality == Quality::final) {
    last.push_back({"RemoteUserCpu", real_literal(to_seconds(earlier.figure.time.user))});
    last.push_back({"RemoteSysCpu", real_literal(to_seconds(earlier.figure.time.system))});
  }
  chirp->set(last, deadline);
}

}  // namespace cputally::htcondor
