// The tally as the stub sees it: a process that may be missing, crash or hang.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "core/file.h"
#include "plugin/htcondor/chirp.h"

namespace cputally::htcondor {

class TallyProcess {
 public:
  // It gets none of our streams, and of our environment only what HTCondor put there.
  static Result<TallyProcess> start(std::vector<std::string> arguments);

  // False if it has ended without a word, or the deadline comes first.
  bool hear(Deadline deadline);
  void tell(const void* message, size_t size);

  // Waits for its end, or brings that about at the deadline. Fails unless it said that it was done.
  Status finish(Deadline deadline);

 private:
  std::string program_;
  pid_t pid_ = 0;
  Fd line_;
  bool is_done_ = false;
};

}  // namespace cputally::htcondor
