#include "cli/top/top.h"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <thread>

#include "cli/exit_status.h"
#include "cli/top/controls.h"
#include "cli/top/screen.h"

namespace cputally::cli {
namespace {

using TopClock = std::chrono::steady_clock;
using TopSeconds = std::chrono::duration<double>;

// Raises the limit on open files as far as it goes, and leaves a few for everything else.
size_t descriptors_to_hold() {
  constexpr rlim_t kReserve = 64;
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return 0;
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (::setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  return limit.rlim_cur - std::min(limit.rlim_cur, kReserve);
}

// When the next sweep is due.
class Pace {
 public:
  explicit Pace(std::optional<double> delay) : delay_(delay) {}

  TopClock::time_point next(TopClock::time_point swept) {
    constexpr double kFirstDelay = 0.5;
    constexpr double kUsualDelay = 2;
    constexpr double kShareOfACore = 0.004;
    const std::clock_t now = std::clock();
    const double cost = static_cast<double>(now - std::exchange(used_, now)) / CLOCKS_PER_SEC;
    // The lesser of two, so that neither the start nor a burst of keys slows the display.
    const double steady_cost = std::min(cost, std::exchange(last_cost_, cost));
    double delay = delay_.value_or(std::max(kUsualDelay, steady_cost / kShareOfACore));
    if (std::exchange(is_first_, false)) {
      delay = std::min(delay, kFirstDelay);
      last_cost_ = 0;
    }
    return swept + std::chrono::duration_cast<TopClock::duration>(TopSeconds(delay));
  }

 private:
  std::optional<double> delay_;
  std::clock_t used_ = 0;
  double last_cost_ = 0;
  bool is_first_ = true;
};

class Watcher {
 public:
  Watcher(Census census, const TopOptions& options)
      : census_(std::move(census)),
        cgroup_root_(options.selection.cgroup_root),
        load_(cgroup_root_),
        pace_(options.delay_seconds) {
    utsname system{};
    ::uname(&system);
    node_.name = options.selection.cgroup_root.value_or(system.nodename);
    if (census_.is_of_this_machine()) node_.cores = ::sysconf(_SC_NPROCESSORS_ONLN);
  }

  Status sweep() {
    if (Status swept = census_.sweep(); !swept) return swept;
    const auto now = TopClock::now();
    activity_.observe(census_.jobs(), now);
    // After a failure its figures are unknown, and show as that.
    if (census_.counts_every_job()) {
      load_.update();
    } else {
      load_ = LoadWatch(cgroup_root_);
    }
    due_ = pace_.next(now);

    const time_t wall = std::time(nullptr);
    tm local{};
    std::array<char, 16> clock{};
    std::strftime(clock.data(), clock.size(), "%T", ::localtime_r(&wall, &local));
    node_.clock = clock.data();
    return {};
  }

  TopClock::time_point due() const { return due_; }

  // In at most `height` lines.
  std::vector<FrameLine> frame(Controls& controls, const Display& display, size_t height) const {
    const TopView& view = controls.view();
    std::vector<TopRow> rows = activity_.rows(view.user);
    std::vector<FrameLine> lines = summary_lines(node_, load_.load(), rows, view, display);
    lines.emplace_back();
    rows = arrange(std::move(rows), view);
    const auto shown = controls.visible(rows, height - std::min(height, lines.size() + 1));
    std::ranges::move(table_lines(shown, view, display), std::back_inserter(lines));
    return lines;
  }

 private:
  Census census_;
  std::optional<std::string> cgroup_root_;
  LoadWatch load_;
  Activity activity_;
  Pace pace_;
  NodeFacts node_;
  TopClock::time_point due_;
};

Status print_frames(Watcher& watcher, Controls& controls, std::optional<unsigned> frames) {
  const Display display{.columns = display_of_stdout().columns};
  for (unsigned frame = 0; frame != frames; ++frame) {
    std::this_thread::sleep_until(watcher.due());
    if (Status swept = watcher.sweep(); !swept) return swept;
    std::string out = frame > 0 ? "\n" : "";
    for (const FrameLine& line : watcher.frame(controls, display, SIZE_MAX)) {
      std::string text;
      for (const Span& span : line) text += span.text;
      text.erase(text.find_last_not_of(' ') + 1);
      out.append(text.size() > display.columns ? fit(text, display.columns) : text) += '\n';
    }
    if (Status written = write_all(STDOUT_FILENO, out, "the output"); !written) return written;
  }
  return {};
}

Status show_frames(Screen& screen, Watcher& watcher, Controls& controls,
                   std::optional<unsigned> frames) {
  for (unsigned frame = 0;;) {
    const Display display = screen.display();
    const auto lines = watcher.frame(controls, display, screen.height() - 1);
    screen.draw(lines, controls.bottom_line(display));
    const int key = screen.await_key(watcher.due());
    if (key == Screen::closed) return {};
    if (key != Screen::timed_out && !controls.press(key)) return {};
    if (TopClock::now() < watcher.due()) continue;
    if (frame++ == frames) return {};
    if (Status swept = watcher.sweep(); !swept) return swept;
  }
}

template <class Choice, size_t N>
Result<Choice> choice_named(const std::string& name, const std::array<std::string_view, N>& names,
                            std::string_view option) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  std::string choices;
  for (const std::string_view each : names) choices += concat(choices.empty() ? "" : ", ", each);
  return wrong_usage(option, ": \"", name, "\" is not one of ", choices);
}

}  // namespace

Result<int> run_top(const TopOptions& options) {
  const auto sort = choice_named<TopSort>(options.sort, kTopSortNames, "--sort");
  if (!sort) return pass(sort);
  const auto group = choice_named<TopGroup>(options.group, kTopGroupNames, "--group");
  if (!group) return pass(group);
  if (const double delay = options.delay_seconds.value_or(1); !(delay >= 0.1 && delay <= 86400)) {
    return wrong_usage("--delay takes from 0.1 to 86400 seconds");
  }
  auto census = Census::open(
      {.cgroup_root = options.selection.cgroup_root, .descriptors = descriptors_to_hold()});
  if (!census) return pass(census);
  Watcher watcher(std::move(*census), options);
  if (const Status swept = watcher.sweep(); !swept) return pass(swept);

  Controls controls({.sort = *sort, .group = *group, .user = options.selection.only_user()});
  const auto screen = options.batch ? nullptr : Screen::open();
  const Status shown = screen ? show_frames(*screen, watcher, controls, options.frames)
                              : print_frames(watcher, controls, options.frames);
  if (!shown) return pass(shown);
  return kDone;
}

}  // namespace cputally::cli
