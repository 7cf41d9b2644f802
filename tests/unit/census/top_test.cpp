#include "cli/top/controls.h"
#include "cli/top/screen.h"
#include "tests/support/printers.h"

namespace cputally::cli {
namespace {

using namespace std::chrono_literals;
using testing::ContainsRegex;
using testing::ElementsAre;

// Five jobs, ten seconds apart.
class TopFrames : public testing::Test {
 protected:
  TopFrames() {
    jobs_ = {
        {.info = {.id = "1", .user = "bob", .queue = "short", .name = "a\033[2Jb", .cores = 4}},
        {.info = {.id = "2", .user = "ann", .queue = "long", .cores = 2}},
        {.info = {.id = "3", .user = "ann", .queue = "short", .name = "計算計算計算", .cores = 1}},
        {.info = {.id = "4", .user = "bob", .queue = "long", .cores = 2}},
        {.info = {.id = "5", .user = "cy"}}};
    const std::vector<CpuTime> used{{30s, 10s}, {0s, 0s}, {28s, 2s}, {3s, 7s}};
    std::vector<const LiveJob*> seen;
    for (LiveJob& job : jobs_) {
      job.identity = seen.size();
      if (job.identity < used.size()) job.usage = Usage();
      seen.push_back(&job);
    }
    const auto start = std::chrono::steady_clock::now();
    activity_.observe(seen, start);
    for (size_t i = 0; i < used.size(); ++i) jobs_[i].usage = Usage{used[i]};
    activity_.observe(seen, start + 10s);
  }

  std::vector<std::string> table(const TopView& view, const Display& display = {}) {
    std::vector<std::string> lines;
    for (const FrameLine& line :
         table_lines(arrange(activity_.rows(view.user), view), view, display)) {
      std::string& text = lines.emplace_back();
      for (const Span& span : line) text += span.text;
    }
    lines.erase(lines.begin());
    return lines;
  }

  std::string order(const TopView& view) {
    std::string ids;
    for (const TopRow& row : arrange(activity_.rows(view.user), view)) ids += row.label;
    return ids;
  }

  std::vector<LiveJob> jobs_;
  Activity activity_;
};

TEST_F(TopFrames, ShowCoresAgainstTheAllocationAndWhatStandsOut) {
  EXPECT_THAT(table({}),
              ElementsAre(ContainsRegex("^1 +bob +4 +3.00 +1.00 \\[#{12}={4}] +# +40.0s $"),
                          ContainsRegex("^3 +ann +1 +2.80 +0.20 \\[#{15}=\\+ +# +30.0s over$"),
                          ContainsRegex("^4 +bob +2 +0.30 +0.70 \\[##={6} {8}] .* kernel$"),
                          ContainsRegex("^2 +ann +2 +0.00 +0.00 \\[ {16}] +_ +0.000s idle$"),
                          ContainsRegex("^5 +cy +- +- +- +- unknown$")));
}

TEST_F(TopFrames, SortByEachKeyWithUnknownLast) {
  EXPECT_EQ(order({.sort = TopSort::system}), "14325");
  EXPECT_EQ(order({.sort = TopSort::total}), "13425");
  EXPECT_EQ(order({.sort = TopSort::cores}), "12435");
  EXPECT_EQ(order({.sort = TopSort::user}), "23145");
  EXPECT_EQ(order({.sort = TopSort::job, .reverse = true}), "54321");
  EXPECT_EQ(order({.user = "ann"}), "32");
}

TEST_F(TopFrames, GroupsAddUpTheirJobs) {
  EXPECT_THAT(table({.group = TopGroup::queue}),
              ElementsAre(ContainsRegex("^short +2 +5 +5.80 +1.20 .* 1m10s over$"),
                          ContainsRegex("^long +2 +4 +0.30 +0.70 .* 10.0s kernel$"),
                          ContainsRegex("^- +1 +- +- +- ")));
}

TEST_F(TopFrames, FitEveryWidthWithNoControlCharacter) {
  for (size_t columns = 50; columns < 200; ++columns) {
    for (const std::string& line : table({}, {.columns = columns, .unicode = true})) {
      ASSERT_LE(display_width(line), columns) << line;
      ASSERT_EQ(line.find('\033'), std::string::npos);
    }
  }
}

TEST_F(TopFrames, ScrollingStopsAtBothEnds) {
  const std::vector<TopRow> rows = activity_.rows({});
  Controls controls({});
  const auto first_after = [&](int key) {
    controls.press(key);
    return controls.visible(rows, 2).front().label;
  };
  EXPECT_EQ(first_after(Screen::up), "1");
  EXPECT_EQ(first_after(Screen::page_down), "3");
  EXPECT_EQ(first_after(Screen::page_down), "4");
  EXPECT_EQ(first_after(Screen::up), "3");
}

TEST(TopControls, QInAUsersNameDoesNotQuit) {
  Controls controls({});
  for (const int key : std::vector<int>{'u', 'q', 'x', Screen::erase, 'i', '\n'}) {
    ASSERT_TRUE(controls.press(key));
  }
  EXPECT_EQ(controls.view().user, "qi");
  EXPECT_FALSE(controls.press('q'));
}

}  // namespace
}  // namespace cputally::cli
