#include "node/process_tree.h"

#include <unistd.h>

#include <array>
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

std::optional<ProcessTimes> parse_process_times(std::string_view stat) {
  const size_t name_end = stat.rfind(") ");
  if (name_end == std::string_view::npos) return std::nullopt;
  stat.remove_prefix(name_end + 2);
  for (int field = 3; field < 14; ++field) take_until(stat, ' ');
  std::array<Nanos, 4> times{};
  for (Nanos& time : times) {
    const auto ticks = parse_number<uint64_t>(take_until(stat, ' '));
    if (!ticks) return std::nullopt;
    time = Nanos(std::chrono::seconds(1)) * *ticks / ::sysconf(_SC_CLK_TCK);
  }
  return ProcessTimes{{times[0], times[1]}, {times[2], times[3]}};
}

std::optional<CpuTime> time_of_process(pid_t pid) {
  const auto ticks = parse_process_times(read_proc(pid, "stat").value_or(""));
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
    const auto times = parse_process_times(read_proc(pid, "stat").value_or(""));
    if (pid == except || !times) continue;
    time += times->own + times->waited;
    add_children(pid, pending);
  }
  return time;
}

}  // namespace cputally
