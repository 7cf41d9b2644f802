#include "core/counter.h"
#include "core/usage.h"
#include "tests/support/printers.h"

namespace cputally {
namespace {

using namespace std::chrono_literals;

TEST(Split, TakesTheTotalFromUsageAndOnlyTheRatioFromTicks) {
  const CpuTime time = split({152995785583781ns, 15314631, 26077});
  EXPECT_NEAR(to_seconds(time.user), 152735.715, 0.001);
  EXPECT_NEAR(to_seconds(time.system), 260.071, 0.001);
  EXPECT_TRUE(time.total() == 152995785583781ns);
}

TEST(Split, CallsItAllUserTimeWhenNoTickHasFallen) {
  EXPECT_EQ(split({7710215ns, 0, 0}), (CpuTime{7710215ns, 0ns}));
}

TEST(Split, SurvivesSeventeenDaysOn128Cores) {
  EXPECT_EQ(split({188006400s, 14100480000, 4700160000}), (CpuTime{141004800s, 47001600s}));
}

TEST(Split, SurvivesAYearOn1024CoresInMicrosecondWeights) {
  constexpr int64_t kSeconds = 365LL * 86400 * 1024;
  const Nanos year = std::chrono::seconds(kSeconds);
  EXPECT_EQ(split({year, kSeconds * 750'000, kSeconds * 250'000}),
            (CpuTime{year / 4 * 3, year / 4}));
  EXPECT_EQ(stretch({year / 2, year / 2}, year * 2), (CpuTime{year, year}));
}

TEST(Counter, CountsAReusedCgroupFromItsBaseline) {
  Counter counter = Counter::starting_at({5200s, 500000, 20000});
  counter.observe({5211s, 501000, 20100});
  EXPECT_EQ(counter.used, (CpuTime{10s, 1s}));
  EXPECT_FALSE(counter.was_reset);
}

TEST(Counter, CarriesTheTimeUsedBeforeAReset) {
  Counter counter;
  counter.observe({16405214312ns, 1600, 40});
  counter.observe({781274824ns, 70, 8});
  EXPECT_TRUE(counter.used.total() == 17186489136ns);
  EXPECT_TRUE(counter.was_reset);
}

TEST(Counter, HoldsAPartThatScalingWouldLowerButSettlesAfresh) {
  Counter counter;
  counter.observe({4s, 1, 1});
  counter.observe({5s, 9, 1});
  EXPECT_EQ(counter.used, (CpuTime{3s, 2s}));
  EXPECT_EQ(counter.settled(), (CpuTime{4500ms, 500ms}));
}

Usage beside(Nanos theirs, Nanos rounding = {}) {
  return reconcile({{750ms, 250ms}, Quality::final}, {.total = theirs, .rounding = rounding});
}

TEST(Reconcile, KeepsOursWhenTheSchedulerSawLess) {
  EXPECT_EQ(beside(3ms).time, (CpuTime{750ms, 250ms}));
  EXPECT_EQ(beside(3ms).quality, Quality::final);
}

TEST(Reconcile, RisesToTheSchedulersTotalWithinTheTolerance) {
  EXPECT_EQ(beside(1060ms).time, (CpuTime{795ms, 265ms}));
  EXPECT_EQ(beside(1060ms).quality, Quality::final);
}

TEST(Reconcile, CallsOursPartialBeyondTheTolerance) {
  EXPECT_EQ(beside(1061ms).quality, Quality::partial);
  EXPECT_EQ(beside(1061ms).gap, Gap::left_cgroup);
  EXPECT_EQ(beside(1061ms).time, (CpuTime{750ms, 250ms}));
}

TEST(Reconcile, AllowsForASchedulerThatRoundsUp) {
  EXPECT_EQ(beside(2s, 1s).quality, Quality::final);
  EXPECT_EQ(beside(2s, 1s).time, (CpuTime{750ms, 250ms}));
}

}  // namespace
}  // namespace cputally
