#include "cli/sensor/sensor.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <thread>

#include "admin/sensor.h"
#include "cli/exit_status.h"

namespace cputally::cli {
namespace {

// Ends only when the scheduler says so or goes away: a sensor that exits can stop a host from
// taking jobs. For the same reason it reads no configuration.
class SensorLoop {
 public:
  using Clock = std::chrono::steady_clock;

  SensorLoop(const admin::SensorProtocol& protocol, const SensorOptions& options)
      : protocol_(protocol),
        interval_(options.interval_seconds ? from_seconds(*options.interval_seconds)
                                           : Nanos(protocol.interval)),
        watch_(options.cgroup_root),
        report_(protocol.begin()) {}

  void run() {
    // A rate takes two readings, and a scheduler may wait only a second for the first report.
    read_load();
    std::this_thread::sleep_for(
        std::min<Clock::duration>(interval_, std::chrono::milliseconds(500)));
    for (bool is_wanted = true; is_wanted;) {
      read_load();
      is_wanted = protocol_.quit_line != nullptr ? answer_requests() : announce();
    }
  }

 private:
  void read_load() {
    const bool sees_all = protocol_.sees_every_job == nullptr || protocol_.sees_every_job();
    if (!sees_all) watch_.forget();
    const Status updated = sees_all ? watch_.update() : fail("a running job is not measured");
    const std::string fault = updated ? "" : updated.error().message;
    if (!updated && fault != last_fault_) {
      std::fprintf(stderr, "cputally: the load is unknown: %s\n", printable(fault).c_str());
    }
    last_fault_ = fault;
  }

  bool send_report() {
    const Status sent = write_all(STDOUT_FILENO, report_(watch_.load()), "standard output");
    return sent || (sent.error().code != EPIPE && sent.error().code != EBADF);
  }

  bool announce() {
    if (!send_report()) return false;
    std::this_thread::sleep_for(interval_);
    return true;
  }

  // Until the next reading is due.
  bool answer_requests() {
    const Clock::time_point due = Clock::now() + interval_;
    for (Clock::time_point now; (now = Clock::now()) < due;) {
      pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
      const auto wait = std::chrono::ceil<std::chrono::milliseconds>(due - now);
      if (::poll(&input, 1, static_cast<int>(wait.count())) <= 0) continue;
      std::array<char, 256> buffer;
      const ssize_t size = ::read(STDIN_FILENO, buffer.data(), buffer.size());
      if (size < 0 && (errno == EINTR || errno == EAGAIN)) continue;
      if (size <= 0 || !take_input({buffer.data(), static_cast<size_t>(size)})) return false;
    }
    return true;
  }

  bool take_input(std::string_view input) {
    constexpr size_t kLongestRequest = 64;
    for (const char c : input) {
      if (c != '\n') {
        if (line_.size() < kLongestRequest) line_ += c;
        continue;
      }
      if (trim(line_) == protocol_.quit_line) return false;
      line_.clear();
      read_load();
      if (!send_report()) return false;
    }
    return true;
  }

  const admin::SensorProtocol& protocol_;
  std::chrono::nanoseconds interval_;
  LoadWatch watch_;
  admin::SensorProtocol::Report report_;
  std::string line_;
  std::string last_fault_;
};

}  // namespace

std::string sensor_names() {
  std::string names;
  for (const auto& [name, protocol] : admin::sensors()) {
    names += concat(names.empty() ? "" : ", ", name);
  }
  return names;
}

Result<int> sensor(const SensorOptions& options) {
  const auto found = admin::sensors().find(lower_case(options.scheduler));
  if (found == admin::sensors().end()) {
    return wrong_usage("no sensor for \"", options.scheduler, "\": choose from ", sensor_names());
  }
  if (const auto seconds = options.interval_seconds;
      seconds && !(*seconds >= 0.1 && *seconds <= 3600)) {
    return wrong_usage("--interval must be from 0.1 to 3600 seconds");
  }
  std::signal(SIGPIPE, SIG_IGN);
  SensorLoop(found->second, options).run();
  return kDone;
}

}  // namespace cputally::cli
