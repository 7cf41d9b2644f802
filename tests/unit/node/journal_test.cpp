#include "node/journal.h"

#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <set>
#include <thread>

#include "tests/support/printers.h"
#include "tests/support/tree.h"

namespace cputally {
namespace {

using namespace std::chrono_literals;
using test::error_of;

class Journal : public testing::Test {
 protected:
  Status append(const std::string& line) {
    return append_to_journal({.journal_path = tree_.path("log/j")}, line);
  }
  test::Tree tree_;
};

TEST_F(Journal, ALineHasTheDocumentedFormAndNoRawControlCharacter) {
  const JobState state{.info = {"slurm", "12", "batch", "0", "alice", "", "", "debug",
                                "a\"\n\x1b\xc2\x9b\xff", 4, std::nullopt},
                       .host = "n1",
                       .start = WallTime(1798880400123ms)};
  EXPECT_EQ(
      journal_line(state, {.end = WallTime(1798880405000ms),
                           .time = CpuTime{1500ms, 250ms},
                           .scheduler = {.total = 3ms},
                           .recorded = true}),
      R"({"cputally":1,"scheduler":"slurm","job":"12","step":"batch","run":"0","host":"n1",)"
      R"("user":"alice","group":null,"account":null,"queue":"debug",)"
      R"("name":"a\"\n\u001b\u009b\ufffd","cores":4,"nodes":null,)"
      R"("start":"2027-01-02T09:00:00.123Z","end":"2027-01-02T09:00:05.000Z","user_seconds":1.5,)"
      R"("system_seconds":0.25,"total_seconds":1.75,"quality":"final","gap":null,)"
      R"("scheduler_user_seconds":null,"scheduler_system_seconds":null,)"
      R"("scheduler_total_seconds":0.003,"cpu_factor":null,"recorded":true})");
}

TEST_F(Journal, ManyWritersAndARotationLoseAndTearNothing) {
  const auto line_of = [](int n) { return concat(n, std::string(5000, 'x')); };
  ASSERT_EQ(error_of(append(line_of(-1))), "");
  {
    std::vector<std::jthread> writers;
    writers.reserve(4);
    for (int writer = 0; writer < 4; ++writer) {
      writers.emplace_back([&, writer] {
        for (int n = writer; n < 100; n += 4) EXPECT_EQ(error_of(append(line_of(n))), "");
      });
    }
    std::filesystem::rename(tree_.path("log/j"), tree_.path("log/j.1"));
  }
  std::multiset<std::string> expected;
  for (int n = -1; n < 100; ++n) expected.insert(line_of(n));
  std::multiset<std::string> written;
  const std::string both = tree_.read("log/j.1") + tree_.read("log/j");
  for (std::string_view rest = both; !rest.empty();) written.emplace(take_until(rest, '\n'));
  EXPECT_TRUE(written == expected);
}

TEST_F(Journal, OtherUsersCannotReadItEvenIfItWasMadeForThem) {
  tree_.write("log/j", "");
  ::chmod(tree_.path("log/j").c_str(), 0644);
  ASSERT_EQ(error_of(append("a")), "");
  EXPECT_EQ(std::filesystem::status(tree_.path("log/j")).permissions(),
            std::filesystem::perms(0640));
}

TEST_F(Journal, HalfALineFromACrashDoesNotSpoilTheNext) {
  tree_.write("log/j", "whole\nhal");
  ASSERT_EQ(error_of(append("next")), "");
  EXPECT_EQ(tree_.read("log/j"), "whole\nhal\nnext\n");
}

TEST_F(Journal, AFullDiskLeavesNoHalfLine) {
  ASSERT_EQ(error_of(append("whole")), "");
  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{10, before.rlim_max};
  ::setrlimit(RLIMIT_FSIZE, &tight);
  const Status appended = append("does not fit");
  ::setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_THAT(error_of(appended), testing::HasSubstr("No space left"));
  EXPECT_EQ(tree_.read("log/j"), "whole\n");
}

TEST_F(Journal, FollowsNoLinkToAnotherFile) {
  tree_.write("log/victim", "");
  std::filesystem::create_symlink("victim", tree_.path("log/j"));
  EXPECT_FALSE(append("a"));
  std::filesystem::remove(tree_.path("log/j"));
  std::filesystem::create_hard_link(tree_.path("log/victim"), tree_.path("log/j"));
  EXPECT_FALSE(append("a"));
  EXPECT_EQ(tree_.read("log/victim"), "");
}

TEST_F(Journal, AWriteThatDoesNotReturnIsLeftBehindAndStillLands) {
  tree_.write("log/j", "");
  const Fd holder = open_file(tree_.path("log/j"), O_RDONLY).value();
  ::flock(holder.get(), LOCK_EX);
  EXPECT_THAT(error_of(append("late")), testing::HasSubstr("not waiting for it"));
  ::flock(holder.get(), LOCK_UN);
  for (int i = 0; i < 3000 && tree_.read("log/j").empty(); ++i) std::this_thread::sleep_for(10ms);
  EXPECT_EQ(tree_.read("log/j"), "late\n");
}

}  // namespace
}  // namespace cputally
