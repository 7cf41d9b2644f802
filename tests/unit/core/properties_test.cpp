#include <gtest/gtest.h>

#ifdef CPUTALLY_HAS_RAPIDCHECK

#include <rapidcheck.h>

#include "core/counter.h"
#include "core/usage.h"

namespace cputally {
namespace {

template <class Property>
void check_seeded(Property property) {
  ::setenv("RC_PARAMS", "seed=20270102 max_success=500", 0);
  EXPECT_TRUE(rc::check(property));
}

// Up to 2^70 ns, which is 36 years on 1,024 cores.
Nanos any_total(uint64_t count, uint8_t shift) { return Nanos(count) * 64 / (1LL << shift % 60); }

TEST(Property, PartsAddUpAndFollowTheWeights) {
  check_seeded([](uint64_t count, uint8_t shift, uint64_t user, uint64_t system) {
    const Nanos total = any_total(count, shift);
    const CpuTime time = split({total, user, system});
    RC_ASSERT(bool(time.total() == total && time.user >= Nanos() && time.system >= Nanos()));
    const double weights = static_cast<double>(user) + static_cast<double>(system);
    const double share = system == 0 ? 0 : static_cast<double>(system) / weights;
    RC_ASSERT(std::abs(to_seconds(time.system) - to_seconds(total) * share) <=
              1e-9 + to_seconds(total) * 1e-12);
  });
}

TEST(Property, NoPartEverFallsAndResetsLoseNothingThatWasSeen) {
  check_seeded([](const std::vector<std::tuple<uint64_t, uint8_t, uint32_t, uint32_t>>& readings) {
    Counter counter;
    Nanos previous{};
    Nanos expected{};
    for (const auto& [count, shift, user, system] : readings) {
      const Nanos total = any_total(count, shift);
      expected += total >= previous ? total - previous : total;
      previous = total;
      const CpuTime before = counter.used;
      counter.observe({total, user, system});
      RC_ASSERT(bool(counter.used.user >= before.user && counter.used.system >= before.system));
      RC_ASSERT(bool(counter.used.total() == expected && counter.settled().total() == expected));
    }
  });
}

TEST(Property, AFinalFigureIsNeverBelowTheSchedulers) {
  check_seeded([](uint32_t user, uint32_t system, int32_t difference) {
    const CpuTime ours{Nanos(user), Nanos(system)};
    const Nanos theirs = ours.total() + Nanos(difference / 8);
    const Usage usage = reconcile({ours, Quality::final}, {.total = theirs});
    RC_ASSERT(bool(usage.quality == Quality::partial || usage.time.total() >= theirs));
    RC_ASSERT(bool(usage.time.total() >= ours.total()));
  });
}

}  // namespace
}  // namespace cputally

#else

TEST(Property, NeedsRapidCheck) { GTEST_SKIP() << "RapidCheck is not installed"; }

#endif
