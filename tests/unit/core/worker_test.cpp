#include "core/worker.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <future>

namespace cputally {
namespace {

constexpr std::chrono::minutes kAmple(1);

TEST(Worker, TakesNoSignalAndLeavesItsCallersMaskAlone) {
  const auto blocks_term = [] {
    sigset_t mask;
    ::pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    return ::sigismember(&mask, SIGTERM) == 1;
  };
  Worker worker;
  EXPECT_TRUE(worker.run([&] { EXPECT_TRUE(blocks_term()); }, kAmple));
  EXPECT_FALSE(blocks_term());
}

TEST(Worker, ReportsAnExceptionAndGoesOn) {
  Worker worker;
  EXPECT_THAT(worker.run([] { throw std::runtime_error("why"); }, kAmple).error().message,
              ::testing::HasSubstr("why"));
  EXPECT_FALSE(worker.run([] { throw 1; }, kAmple));
  EXPECT_TRUE(worker.run([] {}, kAmple));
}

TEST(Worker, StillDoesWorkThatItHadNotBegunInTime) {
  const auto done = std::make_shared<std::promise<void>>();
  Worker().run([done] { done->set_value(); }, std::chrono::milliseconds(0));
  EXPECT_EQ(done->get_future().wait_for(kAmple), std::future_status::ready);
}

TEST(Worker, IsNotWaitedForAgainOnceItHasOverrun) {
  std::promise<void> release;
  {
    Worker worker;
    const auto hang = [released = release.get_future().share()] { released.wait(); };
    EXPECT_EQ(worker.run(hang, std::chrono::milliseconds(20)).error().code, ETIMEDOUT);
    EXPECT_EQ(worker.run([] { ADD_FAILURE(); }, std::chrono::hours(1)).error().code, ETIMEDOUT);
  }
  release.set_value();
}

}  // namespace
}  // namespace cputally
