#include <random>

#include "cli/metrics/memory.h"
#include "tests/support/printers.h"

namespace cputally::cli {
namespace {

using namespace std::chrono_literals;

// Each call is a run of its own, which knows only the last one's text.
class MetricsRuns : public testing::Test {
 protected:
  CpuTime job(uint64_t identity, const CpuTime& time, const char* boot = "boot") {
    MetricsMemory memory(text_, boot);
    const CpuTime published = memory.job_time(identity, time);
    text_ = memory.encode();
    return published;
  }

  // In milliseconds; -1 for unknown.
  int64_t non_job(Nanos machine, std::optional<Nanos> jobs) {
    MetricsMemory memory(text_, "boot");
    const auto published = memory.non_job_time({machine, jobs});
    text_ = memory.encode();
    return static_cast<int64_t>(published.value_or(-1ms) / 1ms);
  }

  std::string text_;
};

TEST_F(MetricsRuns, NeitherPartFallsAndTheyAddUpHoweverTheRatioMoves) {
  std::mt19937 random(5);
  Reading reading;
  CpuTime before;
  for (int i = 0; i < 500; ++i) {
    reading.total += Nanos(random() % 20'000'000);
    (random() % 2 == 0 ? reading.user_weight : reading.system_weight) += random() % 3;
    const CpuTime now = job(1, split(reading));
    ASSERT_TRUE(now.user >= before.user && now.system >= before.system);
    ASSERT_TRUE(now.total() == reading.total);
    before = now;
  }
}

TEST_F(MetricsRuns, AnotherRunOrBootStartsAfresh) {
  job(1, {10s, 0s});
  EXPECT_EQ(job(2, {1s, 20s}), (CpuTime{1s, 20s}));
  EXPECT_EQ(job(2, {30s, 0s}, "next"), (CpuTime{30s, 0s}));
}

TEST_F(MetricsRuns, NonJobTimeHoldsThroughTickNoiseAndDoesNotDrift) {
  EXPECT_EQ(non_job(100s, 60s), 40'000);
  EXPECT_EQ(non_job(110s - 8ms, 70s), 40'000);
  EXPECT_EQ(non_job(121s, 80s), 41'000);
}

TEST_F(MetricsRuns, TimeOfARemovedPoolDoesNotBecomeNonJobTime) {
  non_job(100s, 60s);
  EXPECT_EQ(non_job(110s, 0s), 40'000);
  EXPECT_EQ(non_job(120s, 7s), 43'000);
}

TEST_F(MetricsRuns, NonJobTimeIsLeftOutWhileUnknownAndThenGoesOn) {
  non_job(100s, 0s);
  EXPECT_EQ(non_job(150s, std::nullopt), -1);
  EXPECT_EQ(non_job(200s, 0s), 100'000);
  EXPECT_EQ(non_job(202s, 0s), 102'000);
}

}  // namespace
}  // namespace cputally::cli
