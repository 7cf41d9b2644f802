// The state files of this boot's jobs, for a reader that looks at all of them, perhaps repeatedly.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "node/state_store.h"

namespace cputally {

// Whether the job's keeper lives, as any user can tell.
bool is_kept(const JobState& state);

class StoredJobs {
 public:
  StoredJobs(StateStore store, std::string boot_id)
      : store_(std::move(store)), boot_id_(std::move(boot_id)) {}

  // Loads the files that are new or replaced. True if anything changed.
  bool refresh();

  // Valid until the next refresh.
  std::vector<const JobState*> states() const;

  // Whether a file of that job or of one of its steps could not be read.
  bool is_damaged(const JobInfo& job) const;
  std::vector<std::string> problems() const;

 private:
  struct File {
    uint64_t inode = 0;  // files are replaced, never rewritten
    Result<std::optional<JobState>> state;
    bool is_listed = false;
  };

  StateStore store_;
  std::string boot_id_;
  std::map<std::string, File, std::less<>> files_;
  Status listed_;
  size_t damaged_ = 0;
  // The directory's time of change, once that is too old for a further change to leave it as it is.
  std::optional<time_t> settled_;
};

}  // namespace cputally
