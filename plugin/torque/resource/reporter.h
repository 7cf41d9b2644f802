// The plug-in's line to the program that reads the counters. That is a process of its own, so that
// neither its crash nor its hang is pbs_mom's.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>

namespace cputally::torque {

class Reporter {
 public:
  // The answer to one line. The program that `job`'s run file names is started if need be. After a
  // fault, which is logged, there are no answers for a while.
  std::optional<std::string> ask(const std::string& job, const std::string& question);

 private:
  bool start(const std::string& program, const std::string& home);
  std::optional<std::string> exchange(const std::string& question);

  int socket_ = -1;
  pid_t pid_ = 0;
  bool timed_out_ = false;
  std::string complained_of_;
  std::chrono::steady_clock::time_point next_start_;
};

}  // namespace cputally::torque
