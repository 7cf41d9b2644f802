#include "plugin/htcondor/class_ad.h"

#include <gtest/gtest.h>

namespace cputally::htcondor {
namespace {

TEST(ClassAd, AnAttributeIsFoundByItsWholeNameInAnyCase) {
  const char* ad = "Args = \"MaxHosts = 9\"\nOrigMaxHosts = 3\nmaxhosts = 2\r\n";
  EXPECT_EQ(expression_of(ad, "MaxHosts"), "2");
  EXPECT_EQ(expression_of(ad, "Hosts"), std::nullopt);
}

TEST(ClassAd, AStartDateThatIsNoNumberIsUndefined) {
  EXPECT_EQ(start_date_in("JobCurrentStartDate = 1798886828\n"), "1798886828");
  EXPECT_EQ(start_date_in("JobCurrentStartDate = time()\n"), "undefined");
  EXPECT_EQ(start_date_in(""), "undefined");
}

TEST(ClassAd, TextStaysOneStringOnOneLine) {
  EXPECT_EQ(string_literal("a\" + \"b\n"), R"("a\" + \"b\\x0a")");
}

TEST(ClassAd, ALongNoteKeepsItsCauseAndFitsTheStartersLimit) {
  const std::string literal = string_literal(std::string(5000, '"') + ": Permission denied");
  EXPECT_LE(literal.size(), 993U);
  EXPECT_TRUE(literal.ends_with(": Permission denied\""));
}

}  // namespace
}  // namespace cputally::htcondor
