#include "core/errand.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace cputally {
namespace {

volatile std::sig_atomic_t child_signals = 0;

TEST(Errand, AnswersWithoutTheHostNoticingAChild) {
  const auto before = std::signal(SIGCHLD, [](int) { child_signals = 1; });
  EXPECT_EQ(run_errand({.work = [] { return ENOSPC; }, .patience = std::chrono::seconds(60)}),
            ENOSPC);
  std::signal(SIGCHLD, before);
  EXPECT_EQ(child_signals, 0);
  EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(Errand, GivesUpOnAStuckChildWhichHoldsNoDescriptorOfTheHost) {
  int ends[2];
  ASSERT_EQ(::pipe(ends), 0);
  const auto stuck = [] { return static_cast<int>(::sleep(2)); };
  EXPECT_EQ(run_errand({.work = stuck, .patience = std::chrono::milliseconds(50)}), ETIMEDOUT);
  ::close(ends[1]);
  char byte = 0;
  EXPECT_EQ(::read(ends[0], &byte, 1), 0);
  EXPECT_EQ(::waitpid(-1, nullptr, __WCLONE | WNOHANG), 0) << "the pipe closed only when it ended";
  ::close(ends[0]);
}

}  // namespace
}  // namespace cputally
