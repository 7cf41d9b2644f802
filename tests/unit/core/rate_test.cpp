#include "core/rate.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace cputally {
namespace {

using namespace std::chrono_literals;

TEST(Rate, IsCpuTimeOverWallTime) { EXPECT_EQ(cores_used(30s, 12s), 2.5); }

TEST(Rate, IsUnknownWithoutTimeOrWhenTheCounterFell) {
  EXPECT_EQ(cores_used(1s, 0s), std::nullopt);
  EXPECT_EQ(cores_used(-1s, 1s), std::nullopt);
}

TEST(Averages, AreUnknownAtFirstAndThenStartFromTheFirstRate) {
  Load load;
  EXPECT_EQ(load.average(0), std::nullopt);
  load.observe(8s, 2s);
  for (size_t period = 0; period < 3; ++period) EXPECT_DOUBLE_EQ(load.average(period).value(), 4);
}

TEST(Averages, FallToOneOverEInTheirOwnPeriod) {
  const std::array periods{1min, 5min, 15min};
  for (size_t i = 0; i < periods.size(); ++i) {
    Load load;
    load.observe(48h, 24h);
    load.observe(0s, periods[i]);
    EXPECT_NEAR(load.average(i).value(), 2 / std::exp(1), 1e-9);
    EXPECT_EQ(load.latest(), 0);
  }
}

TEST(Averages, DoNotDependOnHowOftenASteadyLoadIsRead) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  Load once;
  Load often;
  for (int stretch = 0; stretch < 200; ++stretch) {
    const auto cores = static_cast<int>(random() % 1025);
    std::chrono::milliseconds length{};
    for (auto readings = 1 + random() % 20; readings > 0; --readings) {
      const std::chrono::milliseconds step(1 + random() % 40'000);
      often.observe(step * cores, step);
      length += step;
    }
    once.observe(length * cores, length);
    for (size_t i = 0; i < 3; ++i) ASSERT_NEAR(*often.average(i), *once.average(i), 1e-6);
  }
}

TEST(Averages, PassOverAnUnknownInterval) {
  Load load;
  load.observe(3s, 1s);
  load.observe(std::nullopt, 1h);
  EXPECT_EQ(load.latest(), std::nullopt);
  EXPECT_DOUBLE_EQ(load.average(0).value(), 3);
}

}  // namespace
}  // namespace cputally
