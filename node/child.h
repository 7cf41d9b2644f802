// Runs a command so that neither it nor our caller can tell that we stand between them: signals,
// terminal, streams and the way it ends all pass through. For a process with one thread.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <memory>
#include <optional>

#include "core/cpu_time.h"
#include "core/file.h"
#include "node/witness.h"

namespace cputally {

struct Launch {
  char* const* arguments = nullptr;
  // As a shell does: looks the program up on PATH, and takes a file without #! for a script.
  bool search = true;
  // The command leads a new session, as it would have in our place.
  bool own_session = false;
};

struct ChildExit {
  int status = 0;  // as from wait()
  CpuTime waited;  // by the command, and by the orphans of its tree that have ended
};

class Child {
 public:
  // Starts a process that waits for `release`. From here on we hold back every signal for it, and
  // adopt its tree's orphans. A failure leaves this process as it was.
  static Result<Child> hold(const Launch& launch);

  pid_t pid() const { return pid_; }

  // Lets it become the command. Returns the errno if it could not; it then exits as a shell would.
  int release();

  ChildExit wait();

  // Our other child, which is not the command's; 0 if there is none.
  pid_t witness_pid() const { return witness_ ? witness_->pid() : 0; }

 private:
  struct Cradle;

  bool reap(ChildExit& ended);
  void pass_on(const siginfo_t& signal);

  pid_t pid_ = 0;
  std::shared_ptr<Cradle> cradle_;
  Fd gate_;
  std::optional<Witness> witness_;
  bool is_stopped_ = false;
  int stop_asked_ = 0;  // the job-control signal that we have yet to obey
};

// What a shell exits with when exec fails with `code`.
int exit_code_for(int code);

// Ends this process as `status` says the command ended, without a core of our own.
[[noreturn]] void end_as(int status);

}  // namespace cputally
