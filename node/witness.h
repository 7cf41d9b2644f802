// Tells a signal sent to our whole process group, which the command has had already, from one sent
// to us alone, which it must be given. The kernel does not say; an idle process in the group does.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <initializer_list>
#include <optional>

#include "core/file.h"

namespace cputally {

sigset_t every_signal();

class Witness {
 public:
  // Every signal must be blocked. It keeps neither the standard streams open nor `descriptors`.
  static std::optional<Witness> start(std::initializer_list<int> descriptors);

  pid_t pid() const { return pid_; }

  // False if in doubt: a signal that comes twice does less harm than one that never comes.
  bool saw(const siginfo_t& signal);

  void forget() { pid_ = 0; }  // it has ended and been waited for
  void dismiss();

 private:
  pid_t pid_ = 0;
  Fd line_;
  unsigned questions_ = 0;
};

}  // namespace cputally
