// A child process that burns CPU when told to, and keeps its own account of it.
#pragma once

#include <sys/random.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <functional>
#include <stdexcept>
#include <utility>

#include "core/rusage.h"

namespace cputally::test {

class Burner {
 public:
  explicit Burner(const std::function<void()>& after_fork = [] {}) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0 || (pid_ = ::fork()) < 0) {
      throw std::runtime_error("cannot start a burner");
    }
    if (pid_ == 0) {
      after_fork();
      serve(ends[1]);
    }
    ::close(ends[1]);
    socket_ = ends[0];
    at_start_ = ask({});
  }
  Burner(const Burner&) = delete;
  ~Burner() {
    kill();
    ::close(socket_);
  }

  pid_t pid() const { return pid_; }

  void burn(CpuTime load) { latest_ = ask({load, false}); }
  // In a child that exits unwaited-for.
  void burn_in_child(CpuTime load) { in_children_ += ask({load, true}); }
  void forget_the_past() { at_start_ = ask({}); }

  // By getrusage, which owes nothing to cgroups.
  CpuTime truth() {
    if (pid_ != 0) latest_ = ask({});
    return in_children_ + CpuTime{latest_.user - at_start_.user, latest_.system - at_start_.system};
  }

  void kill() {
    if (pid_ == 0) return;
    ::kill(pid_, SIGKILL);
    ::waitpid(std::exchange(pid_, 0), nullptr, 0);
  }

 private:
  struct Order {
    CpuTime load;
    bool in_child = false;
  };

  static CpuTime own_usage() {
    rusage self{};
    ::getrusage(RUSAGE_SELF, &self);
    return cpu_time_of(self);
  }

  static void work(CpuTime load) {
    static std::array<char, 1 << 17> bytes;
    for (const Nanos end = own_usage().total() + load.user; own_usage().total() < end;) {
      for (volatile int i = 0; i < 200'000;) i = i + 1;
    }
    for (const Nanos end = own_usage().total() + load.system; own_usage().total() < end;) {
      if (::getrandom(bytes.data(), bytes.size(), 0) < 0) ::_exit(1);
    }
  }

  [[noreturn]] static void serve(int socket) {
    std::signal(SIGCHLD, SIG_IGN);
    for (Order order; ::read(socket, &order, sizeof order) > 0;) {
      if (order.in_child && ::fork() != 0) {
        ::wait(nullptr);
        continue;
      }
      work(order.load);
      const CpuTime used = own_usage();
      if (::write(socket, &used, sizeof used) < 0 || order.in_child) break;
    }
    ::_exit(0);
  }

  CpuTime ask(const Order& order) const {
    CpuTime used;
    if (::write(socket_, &order, sizeof order) < 0 || ::read(socket_, &used, sizeof used) <= 0) {
      throw std::runtime_error("the burner is gone");
    }
    return used;
  }

  pid_t pid_ = 0;
  int socket_ = -1;
  CpuTime at_start_;
  CpuTime latest_;
  CpuTime in_children_;
};

}  // namespace cputally::test
