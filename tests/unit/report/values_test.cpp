#include "report/values.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <ctime>

#include "report/calendar.h"

namespace cputally::report {
namespace {

using namespace std::chrono_literals;

TEST(Seconds, AreExactToTheNanosecond) {
  EXPECT_TRUE(parse_seconds("1026706.540000") == 1026706540ms);
  EXPECT_TRUE(parse_seconds("123456789012.000000001") == Nanos(123456789012s) + 1ns);
  EXPECT_TRUE(parse_seconds("0.0000000015") == 2ns);
  EXPECT_TRUE(parse_seconds("1.5E+03") == 1500s);
}

TEST(Seconds, ThatCannotBeTrueAreUnknown) {
  for (const char* text : {"", "-1", "nan", "inf", "1e99", "1,5", "1.5s", ".", "99999999999999"}) {
    EXPECT_FALSE(parse_seconds(text).has_value()) << text;
  }
}

TEST(Durations, OutOfShapeAreUnknown) {
  for (const char* text : {"1:", ":1", "1:60", "1:2:3:4", "1-2:3", "1-24:00:00", "INVALID"}) {
    EXPECT_FALSE(parse_duration(text).has_value()) << text;
  }
}

TEST(Counts, TakeSlurmsThousands) {
  EXPECT_EQ(parse_count("1.50K"), 1536U);
  EXPECT_EQ(parse_count("8.0"), 8U);
  EXPECT_EQ(parse_count("4294967294"), std::nullopt);
}

class InBerlin : public testing::Test {
 protected:
  void SetUp() override {
    ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    ::tzset();
  }
  void TearDown() override {
    ::unsetenv("TZ");
    ::tzset();
  }
  Calendar calendar;
};

TEST_F(InBerlin, LocalTimeFollowsTheClocksOnTheDayTheyChange) {
  EXPECT_EQ(calendar.parse_iso("2026-03-29T01:30:00"), calendar.parse_iso("2026-03-29T00:30:00Z"));
  EXPECT_EQ(calendar.parse_iso("2026-03-29T03:30:00"), Moment(1774747800s));
  EXPECT_EQ(calendar.spell(Moment(1774747800s)), "2026-03-29T03:30:00");
  EXPECT_EQ(calendar.day_of(Moment(1774823400s)), "2026-03-30");
}

TEST_F(InBerlin, EverySpellingOfADateIsTheSameMoment) {
  const Moment noon(1767268800s);
  EXPECT_EQ(calendar.parse_iso("2026-01-01 13:00"), noon);
  EXPECT_EQ(calendar.parse_iso("2026-01-01T07:00:00.25-05:00"), noon + 250ms);
  EXPECT_EQ(calendar.parse_month_first("01/01/2026 13:00:00"), noon);
  EXPECT_EQ(calendar.parse_ctime("Thu Jan  1 13:00:00 2026"), noon);
  EXPECT_EQ(parse_epoch("1767268800000000"), noon);
  EXPECT_EQ(calendar.parse_iso("2026-02-30"), std::nullopt);
}

}  // namespace
}  // namespace cputally::report
