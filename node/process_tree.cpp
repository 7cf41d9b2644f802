#include "node/process_tree.h"

#include <unistd.h>

#include <ctime>
#include <vector>

#include "node/proc.h"

namespace cputally {
namespace {

void add_children(pid_t parent, std::vector<pid_t>& found) {
  const auto threads = list_directory(concat("/proc/", parent, "/task"), EntryKind::directory);
  if (!threads) return;
  for (const std::string& thread : *threads) {
    const std::string text = read_proc(parent, concat("task/", thread, "/children")).value_or("");
    for (std::string_view rest = text; !rest.empty();) {
      if (const auto child = parse_number<pid_t>(take_until(rest, ' '))) found.push_back(*child);
    }
  }
}

}  // namespace

std::optional<CpuTime> time_of_process(pid_t pid) {
  const auto ticks = read_process_stat(pid);
  clockid_t clock{};
  timespec total{};
  if (!ticks || ::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &total) != 0) {
    return std::nullopt;
  }
  return stretch(ticks->own, std::chrono::seconds(total.tv_sec) + Nanos(total.tv_nsec));
}

CpuTime time_of_descendants(pid_t root, pid_t except) {
  CpuTime time;
  std::vector<pid_t> pending;
  add_children(root, pending);
  // A parent is read before its children, so one that ends in between is missed, never doubled.
  while (!pending.empty()) {
    const pid_t pid = pending.back();
    pending.pop_back();
    const auto times = read_process_stat(pid);
    if (pid == except || !times) continue;
    time += times->own + times->waited;
    add_children(pid, pending);
  }
  return time;
}

}  // namespace cputally
