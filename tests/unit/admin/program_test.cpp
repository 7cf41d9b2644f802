#include "admin/program.h"

#include <gmock/gmock.h>

#include "tests/support/tree.h"

namespace cputally::admin {
namespace {

TEST(Program, GetsItsArgumentsUntouchedByAShell) {
  EXPECT_EQ(*output_of({{"printf", "%s|", "$HOME", "a b", "*", ""}}), "$HOME|a b|*||");
}

TEST(Program, TakesAndGivesMoreThanAPipeHolds) {
  const std::string input(size_t{1} << 20, 'x');
  EXPECT_TRUE(*output_of({{"cat"}, input}) == input);
}

TEST(Program, KeepsItsStreamsApartAndItsStatus) {
  const auto outcome = run_program({.arguments = {"sh", "-c", "echo $HOME; echo no >&2; exit 3"},
                                    .environment = {"HOME=/elsewhere"}});
  EXPECT_EQ(outcome->output, "/elsewhere\n");
  EXPECT_EQ(outcome->errors, "no\n");
  EXPECT_EQ(outcome->status, 3);
  EXPECT_EQ(run_program({{"sh", "-c", "kill -9 $$"}})->status, 128 + 9);
}

TEST(Program, AFailureQuotesTheComplaintOnOneLine) {
  EXPECT_EQ(output_of({{"sh", "-c", "printf 'a\\nb\\n' >&2; exit 1"}}).error().message,
            "sh ended with status 1: a b");
}

TEST(Program, IsKilledAtItsDeadline) {
  const auto outcome =
      run_program({.arguments = {"sleep", "1000"}, .deadline = std::chrono::milliseconds(20)});
  EXPECT_EQ(outcome.error().code, ETIMEDOUT);
}

TEST(Program, AMissingOneIsToldApart) {
  EXPECT_EQ(run_program({{"/no/such/program"}}).error().code, ENOENT);
}

TEST(Program, IsFoundInTheGivenFoldersFirstIfItCanBeRun) {
  const test::Tree tree{{"a/sh", ""}, {"b/sh", ""}};
  std::filesystem::permissions(tree.path("b/sh"), std::filesystem::perms::owner_all);
  EXPECT_EQ(find_program("sh", {tree.path("a"), tree.path("b")}), tree.path("b/sh"));
  EXPECT_EQ(find_program("no-such-program"), std::nullopt);
}

TEST(Program, AQuotedWordSurvivesAShell) {
  for (const char* word : {"", "plain", "it's", "a b", "$(x) `y` \\ \" *", "a\nb", "~"}) {
    EXPECT_EQ(*output_of({{"sh", "-c", "printf '<%s>' " + shell_quoted(word)}}),
              concat('<', word, '>'));
  }
}

}  // namespace
}  // namespace cputally::admin
