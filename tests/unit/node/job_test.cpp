// A job's life in a scheduler's cgroup, on a plain copy whose counters the test writes.
#include "node/job.h"

#include <nlohmann/json.hpp>

#include "node/sweep.h"
#include "tests/support/printers.h"
#include "tests/support/tree.h"

namespace cputally {
namespace {

using namespace std::chrono_literals;
using test::error_of;

class JobInCopy : public testing::Test {
 protected:
  static constexpr const char* kGroup = "cg/cpuacct/pbs_jobs.service/jobid/7.srv";

  void counters(int64_t user_seconds, int64_t system_seconds, const std::string& group = kGroup) {
    tree_.write(group + "/cpuacct.usage", concat(user_seconds + system_seconds, "000000000\n"));
    tree_.write(group + "/cpuacct.stat",
                concat("user ", user_seconds * 100, "\nsystem ", system_seconds * 100, '\n'));
  }

  // As PBS does, a new process for each event.
  Job& event(const std::string& run = "1") {
    nodes_.push_back(
        Node::open({.config_path = tree_.path("config"),
                    .log = [this](LogLevel, const std::string& line) { log_.push_back(line); },
                    .state_directory = tree_.path("run"),
                    .cgroup_root = tree_.path("cg")})
            .value());
    jobs_.push_back(
        Job::open(*nodes_.back(), {.info = {.scheduler = "pbs", .id = "7.srv", .run = run},
                                   .keeper_path = tree_.path("keeper")})
            .value());
    return *jobs_.back();
  }

  Result<Usage> periodic() {
    Job& job = event();
    auto usage = job.sample();
    job.close();
    return usage;
  }

  Result<Usage> epilogue(const Ending& ending = {}) {
    Job& job = event();
    auto usage = job.end(ending);
    job.close();
    return usage;
  }

  nlohmann::json only_journal_line() { return nlohmann::json::parse(tree_.read("journal")); }
  bool has_state() { return std::filesystem::exists(tree_.path(kState)); }

  void SetUp() override {
    tree_.write("config", "journal: " + tree_.path("journal"));
    counters(0, 0, "cg/cpuacct");
  }

  static constexpr const char* kState = "run/jobs/pbs-7.srv.json";
  test::Tree tree_{{"keeper", ""}};
  std::vector<std::string> log_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<std::unique_ptr<Job>> jobs_;
};

TEST_F(JobInCopy, FirstSeenAtItsEndIsFinalAndCountsFromZero) {
  counters(3, 1);
  const Usage usage = epilogue({.tasks = 2}).value();
  EXPECT_EQ(usage.time, (CpuTime{3s, 1s}));
  EXPECT_EQ(usage.quality, Quality::final);
  EXPECT_EQ(only_journal_line()["total_seconds"], 4.0);
  EXPECT_FALSE(has_state());
  EXPECT_THAT(log_, testing::IsEmpty());
}

TEST_F(JobInCopy, WhatItsTasksBroughtWithThemIsAdded) {
  counters(3, 1);
  EXPECT_EQ(epilogue({.before_attach = {10ms, 100ms}})->time, (CpuTime{3010ms, 1100ms}));
}

TEST_F(JobInCopy, WithNoCgroupHasNoFigureAndNeverItsParents) {
  counters(900, 90, "cg/cpuacct/pbs_jobs.service/jobid");
  counters(5, 5, "cg/cpuacct/pbs_jobs.service/jobid/77.srv");
  EXPECT_EQ(periodic().error().code, Job::kUnseen);
  EXPECT_EQ(epilogue().error().code, Job::kUnseen);
  EXPECT_FALSE(has_state());
  EXPECT_EQ(tree_.read("journal"), "");
}

TEST_F(JobInCopy, WhoseTasksWereNeverAttachedIsUnknownRatherThanIdle) {
  EXPECT_NE(epilogue({.tasks = 1}).error().code, Job::kUnseen);
}

TEST_F(JobInCopy, RunningPartsNeverFallAcrossProcessesAndTheEndDividesAfresh) {
  counters(2, 2);
  EXPECT_EQ(periodic()->time, (CpuTime{2s, 2s}));
  counters(4, 1);
  EXPECT_EQ(periodic()->time, (CpuTime{3s, 2s}));
  EXPECT_EQ(epilogue()->time, (CpuTime{4s, 1s}));
}

TEST_F(JobInCopy, AResetIsCarriedAndMakesTheFigurePartial) {
  counters(16, 0);
  periodic();
  counters(1, 0);
  const Usage usage = epilogue().value();
  EXPECT_EQ(usage.time, (CpuTime{17s, 0s}));
  EXPECT_EQ(usage.quality, Quality::partial);
  EXPECT_EQ(only_journal_line()["gap"], "counter_reset");
  EXPECT_EQ(log_.size(), 1);
}

TEST_F(JobInCopy, ARemovedCgroupLeavesTheLastSampleAsALowerBound) {
  counters(3, 1);
  periodic();
  std::filesystem::remove_all(tree_.path(kGroup));
  const Usage usage = epilogue().value();
  EXPECT_EQ(usage.time, (CpuTime{3s, 1s}));
  EXPECT_EQ(usage.gap, Gap::cgroup_lost);
}

TEST_F(JobInCopy, ASampleIsFinalIfTheSchedulerRemovesItsCgroupRightAfterIt) {
  counters(3, 1);
  periodic();
  std::filesystem::remove_all(tree_.path(kGroup));
  EXPECT_EQ(epilogue({.sampled_last = true})->quality, Quality::final);
}

TEST_F(JobInCopy, AnotherCgroupAtTheSamePathIsNotMistakenForIts) {
  counters(3, 1);
  periodic();
  std::filesystem::rename(tree_.path(kGroup), tree_.path("gone"));
  counters(50, 50);
  EXPECT_EQ(epilogue()->time, (CpuTime{3s, 1s}));
}

TEST_F(JobInCopy, AnEmptyControlFileIsUnknownInTheJournal) {
  counters(3, 1);
  tree_.write(concat(kGroup, "/cpuacct.usage"), "");
  EXPECT_THAT(error_of(epilogue()), testing::HasSubstr("cpuacct.usage is empty"));
  EXPECT_EQ(only_journal_line()["total_seconds"], nullptr);
  EXPECT_EQ(only_journal_line()["gap"], "unreadable");
}

TEST_F(JobInCopy, ADamagedOrNewerStateFileMakesTheFigurePartialWithOneLineLogged) {
  for (const char* content : {"{\"vers", "{\"version\":99}"}) {
    log_.clear();
    counters(3, 1);
    tree_.write(kState, content);
    EXPECT_EQ(epilogue()->gap, Gap::state_lost) << content;
    EXPECT_EQ(log_.size(), 1);
    EXPECT_FALSE(has_state());
  }
}

TEST_F(JobInCopy, ANewerStateFileIsNotOverwrittenWhileTheJobRuns) {
  counters(3, 1);
  tree_.write(kState, "{\"version\":99}");
  periodic();
  EXPECT_EQ(tree_.read(kState), "{\"version\":99}");
}

TEST_F(JobInCopy, StateFromBeforeARebootOrFromAnotherRunAddsNothing) {
  counters(500, 500);
  periodic();
  counters(3, 1);
  EXPECT_EQ(event("2").end()->time, (CpuTime{3s, 1s}));

  auto state = nlohmann::json::parse(tree_.read(kState));
  state["boot"] = "an earlier one";
  tree_.write(kState, state.dump());
  EXPECT_EQ(epilogue()->time, (CpuTime{3s, 1s}));
  EXPECT_FALSE(has_state());
}

TEST_F(JobInCopy, ASlowSamplerDoesNotBringAnEndedJobBack) {
  counters(1, 1);
  periodic();
  Job& slow = event();
  slow.sample();
  epilogue();
  slow.close();
  EXPECT_FALSE(has_state());
}

TEST_F(JobInCopy, IsSweptOnlyOnceItsKeeperIsGone) {
  counters(1, 1);
  periodic();
  sweep(*nodes_.back());
  EXPECT_TRUE(has_state());
  std::filesystem::remove(tree_.path("keeper"));
  sweep(*nodes_.back());
  EXPECT_FALSE(has_state());
}

TEST_F(JobInCopy, AnIdCannotSteerWhereStateIsWritten) {
  EXPECT_EQ(StateStore::file_name({.scheduler = "pbs", .id = "../../etc/x", .step = "a/b"}, "n/1"),
            "pbs-..%2f..%2fetc%2fx~a%2fb@n%2f1.json");
  event();
  EXPECT_FALSE(Job::open(*nodes_.back(), {.info = {.scheduler = "../x", .id = "1"}}));
  EXPECT_FALSE(
      Job::open(*nodes_.back(), {.info = {.scheduler = "x", .id = std::string(999, 'a')}}));
}

}  // namespace
}  // namespace cputally
