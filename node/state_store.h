// One small file per running job, written by root and readable by all, for the state that must
// outlive a process.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "node/job_state.h"

namespace cputally {

constexpr const char* kStateDirectory = "/run/cputally";

class StateStore {
 public:
  explicit StateStore(std::string directory = kStateDirectory) : directory_(std::move(directory)) {}

  // `instance` keeps several daemons on one host apart.
  static std::string file_name(const JobInfo& info, std::string_view instance);
  std::string path_of(const std::string& name) const;

  Result<std::vector<std::string>> names() const;
  // Nothing if there is no such file.
  Result<std::optional<JobState>> load(const std::string& name) const;
  Status save(const std::string& name, const JobState& state) const;
  void remove(const std::string& name) const;

  // Excludes the other writers of `name` while it lives. Only root can open the lock's file, so
  // no user can make a daemon wait.
  class Lock {
   public:
    explicit Lock(Fd file) : file_(std::move(file)) {}
    Lock(Lock&&) = default;
    ~Lock();

   private:
    Fd file_;
  };
  Result<Lock> lock(const std::string& name,
                    std::chrono::milliseconds patience = std::chrono::milliseconds(500)) const;

  // True at most once in `period`, among all the node's processes.
  bool take_turn(std::chrono::seconds period) const;

 private:
  std::string directory_;
};

}  // namespace cputally
