// A job's state as one process holds it, kept in step with the file that others share.
#pragma once

#include <functional>

#include "node/node.h"

namespace cputally {

class JobRecord {
 public:
  // Resumes from the file if it holds the same run; otherwise starts from `fresh`. Writes nothing.
  JobRecord(Node& node, JobState fresh);

  JobState& state() { return state_; }

  // Whether the file was another run's when this was made.
  bool displaces_a_run() const { return displaces_a_run_; }

  // Takes in what other processes have stored since.
  void refresh();

  // Changes the state and stores it, as one step among all processes. Another run's file gives way.
  // `change` tells whether it found anything to change.
  void claim(const std::function<bool()>& change);

  // Stores the latest readings, unless the job has ended meanwhile or the file is another run's.
  void save();

  // After the end: removes the file, or keeps it while cgroups are left for the sweep.
  void finish(bool cgroups_are_left);

  // Logs no fault of the file from now on.
  void hush() { has_complained_ = true; }

 private:
  enum class Found { nothing, this_run, other_run, damaged, newer };

  Found merge_from_file();
  Result<StateStore::Lock> lock() const { return node_.store()->lock(file_); }
  void write();
  void complain(const Error& error);

  Node& node_;
  JobState state_;
  std::string file_;
  bool is_known_ = false;    // we have claimed the run or read it: a damaged file loses nothing
  bool was_stored_ = false;  // so a file that is missing now was removed by the job's end
  bool has_complained_ = false;
  bool displaces_a_run_ = false;
};

}  // namespace cputally
