#include "admin/plan.h"

#include <gmock/gmock.h>

#include "admin/installation.h"

namespace cputally::admin {
namespace {

struct PlanTest : testing::Test {
  Change change(const std::string& name, const Status& outcome = {}) {
    return {"do " + name, [this, name, outcome] {
              applied += name;
              return outcome;
            }};
  }
  Status run(const Plan& plan, Mode mode) {
    return carry_out(plan, mode, [this](const std::string& line) { said += line + '\n'; });
  }
  std::string applied, said;
};

TEST_F(PlanTest, ADryRunListsTheChangesAndMakesNone) {
  EXPECT_TRUE(run({{change("a"), change("b")}, {"Mind this."}}, Mode::dry_run));
  EXPECT_EQ(said, "Would: do a\nWould: do b\nNote: Mind this.\n");
  EXPECT_EQ(applied, "");
}

TEST_F(PlanTest, StopsAtTheFirstFailureAndSaysWhatWasDone) {
  const Status done = run({{change("a"), change("b", fail("no room")), change("c")}}, Mode::apply);
  EXPECT_EQ(done.error().message, "cannot do b: no room");
  EXPECT_EQ(said, "Done: do a\n");
  EXPECT_EQ(applied, "ab");
}

TEST_F(PlanTest, NotesFitEightyColumns) {
  const std::string word(37, 'x');
  EXPECT_TRUE(run({{}, {concat(word, ' ', word, " y")}}, Mode::apply));
  EXPECT_EQ(said, concat("Nothing to change.\nNote: ", word, "\n      ", word, " y\n"));
}

TEST(Installation, FollowsTheCommandToAnyPrefix) {
  const Installation installed = installation_around("/opt/my tools/bin/cputally");
  EXPECT_EQ(installed.data_dir, "/opt/my tools/share/cputally");
  EXPECT_THAT(installed.library, testing::MatchesRegex("/opt/my tools/lib.*/libcputally.so.1"));
}

}  // namespace
}  // namespace cputally::admin
