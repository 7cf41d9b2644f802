// The census on a plain tree that stands in for this machine's, with state files as plugins write
// them.
#include "node/census.h"

#include <unistd.h>

#include "node/job_sources.h"
#include "node/occupants.h"
#include "tests/support/printers.h"
#include "tests/support/tree.h"

namespace cputally {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class CensusTest : public testing::Test {
 protected:
  CensusTest() {
    tree_.write("fs/unified/cgroup.procs", "");
    tree_.write("fs/cpuacct/cgroup.procs", "");
  }

  void v2(const std::string& path, int user_seconds, int system_seconds) {
    tree_.write("fs/unified/" + path + "/cpu.stat",
                concat("usage_usec ", user_seconds + system_seconds, "000000\nuser_usec ",
                       user_seconds, "000000\nsystem_usec ", system_seconds, "000000\n"));
    if (path.find("cputally") != std::string::npos) populate("unified/" + path);
  }

  void v1(const std::string& path, uint64_t nanos, int user_ticks, int system_ticks) {
    tree_.write("fs/cpuacct/" + path + "/cpuacct.usage", concat(nanos, '\n'));
    tree_.write("fs/cpuacct/" + path + "/cpuacct.stat",
                concat("user ", user_ticks, "\nsystem ", system_ticks, '\n'));
  }

  void populate(const std::string& path, bool has_process = true) {
    tree_.write("fs/" + path + "/cgroup.procs", has_process ? concat(::getpid(), '\n') : "");
  }

  Source source(const std::string& path) {
    const auto cgroups = Cgroups::under(tree_.path("fs")).value();
    return {CgroupVersion::v2, path, inode_of(*cgroups->get(CgroupVersion::v2), path).value_or(1)};
  }

  void store(JobState state, const std::string& instance = "") {
    if (state.boot_id.empty()) state.boot_id = "boot";
    const StateStore store(tree_.path("run"));
    ASSERT_EQ(test::error_of(store.save(StateStore::file_name(state.info, instance), state)), "");
  }

  const std::vector<const LiveJob*>& sweep() {
    if (!census_) {
      census_.emplace(Cgroups::under(tree_.path("fs")).value(), "boot",
                      CensusOptions{.state_directory = tree_.path("run"),
                                    .with_steps = true,
                                    .descriptors = descriptors_});
    }
    EXPECT_EQ(test::error_of(census_->sweep()), "");
    return census_->jobs();
  }

  // "ID USER+SYSTEM QUALITY" for each job, in whole seconds.
  std::vector<std::string> figures() {
    std::vector<std::string> lines;
    for (const LiveJob* job : sweep()) {
      const auto& usage = job->usage;
      lines.push_back(job->info.id + (usage ? concat(' ', int64_t(usage->time.user / 1s), '+',
                                                     int64_t(usage->time.system / 1s), ' ',
                                                     name_of(usage->quality))
                                            : " unknown"));
    }
    return lines;
  }

  Keeper dead_keeper() const { return {.path = tree_.path("no-such-job-file")}; }

  test::Tree tree_;
  size_t descriptors_ = 100;
  std::optional<Census> census_;
};

const std::string kSlot = "htcondor/condor_var_lib_condor_execute_slot1_1@host";

TEST_F(CensusTest, StateGivesOwnerQueueNameAndTheLargestCoresOfAnyStep) {
  v2("d/cputally/slurm-7", 9, 1);
  store({.info = {.scheduler = "slurm",
                  .id = "7",
                  .step = "0",
                  .user = "ann",
                  .name = "step",
                  .cores = 2}});
  store({.info = {.scheduler = "slurm",
                  .id = "7",
                  .step = "batch",
                  .queue = "long",
                  .name = "job",
                  .cores = 8}});
  const JobInfo& info = sweep().at(0)->info;
  EXPECT_EQ(concat(info.user, ' ', info.queue, ' ', info.name, ' ', info.cores.value_or(0)),
            "ann long job 8");
}

TEST_F(CensusTest, AUidIsNamedAndANameOfDigitsIsNot) {
  store({.info = {.scheduler = "pbs", .id = "1", .user = "0"}});
  store({.info = {.scheduler = "slurm", .id = "2", .user = "0", .has_numeric_owner = true}});
  const auto jobs = sweep();
  EXPECT_EQ(jobs.at(0)->info.user, "0");
  EXPECT_EQ(jobs.at(1)->info.user, "root");
}

TEST_F(CensusTest, ReusedSlotCountsFromItsBaselineUnderTheJobsId) {
  v2(kSlot, 5010, 201);
  Source slot = source(kSlot);
  slot.counter = Counter::starting_at({5200s, 5'000'000'000, 200'000'000});
  store({.info = {"htcondor", "12.0"}, .sources = {slot}});
  v1(kSlot, 5211'000'000'000, 501000, 20100);
  EXPECT_THAT(figures(), ElementsAre("12.0 10+1 running"));
}

TEST_F(CensusTest, EmptySlotIsNoJobAndItsTimeIsNotTheNextJobs) {
  v2(kSlot, 5000, 200);
  EXPECT_THAT(figures(), ElementsAre());
  v2(kSlot, 5010, 201);
  populate("unified/" + kSlot);
  EXPECT_THAT(figures(), ElementsAre("slot1_1@host 10+1 running"));
}

TEST_F(CensusTest, DeadJobDoesNotClaimWhatNowRunsInItsSlot) {
  v2(kSlot, 3, 1);
  populate("unified/" + kSlot);
  store({.info = {"htcondor", "11.0"}, .keeper = dead_keeper(), .sources = {source(kSlot)}});
  EXPECT_THAT(figures(), ElementsAre("slot1_1@host 3+1 running"));
}

TEST_F(CensusTest, SluidTakesTheJobsNumberFromItsState) {
  const std::string job = "system.slice/slurmstepd.scope/s5K1KKYAYG5D00";
  v2(job, 4, 2);
  v2(job + "/step_batch/user", 3, 2);
  store({.info = {"slurm", "41", "batch"}, .sources = {source(job + "/step_batch/user")}});
  EXPECT_THAT(figures(), ElementsAre("41 4+2 running"));
}

TEST_F(CensusTest, GroupsInOneHierarchyAddUpAndHierarchiesDoNot) {
  v2("a/cputally@n1/slurm-7", 2, 1);
  v2("b/cputally@n2/slurm-7", 4, 1);
  v1("slurm_n1/uid_5/job_7", 3'000'000'000, 200, 100);
  store({.info = {.scheduler = "slurm", .id = "7", .step = "0", .cores = 2}, .host = "n1"}, "n1");
  store({.info = {.scheduler = "slurm", .id = "7", .step = "0", .cores = 3}, .host = "n2"}, "n2");
  EXPECT_THAT(figures(), ElementsAre("7 6+2 running"));
  EXPECT_EQ(sweep().at(0)->info.cores, 5U);
}

TEST_F(CensusTest, TotalKeepsAGroupThatWasRemovedBetweenSweeps) {
  descriptors_ = 0;
  v2("a/cputally/pbs-7.s", 2, 1);
  v2("b/cputally/pbs-7.s", 4, 1);
  sweep();
  std::filesystem::remove_all(tree_.path("fs/unified/a"));
  v2("b/cputally/pbs-7.s", 5, 1);
  EXPECT_THAT(figures(), ElementsAre("7.s 7+2 partial"));
}

TEST_F(CensusTest, ResetIsCarriedAndMakesALowerBound) {
  v1("torque/5.s", 16'405'214'312, 1640, 0);
  sweep();
  v1("torque/5.s", 781'274'824, 78, 0);
  const auto usage = sweep().at(0)->usage.value_or(Usage());
  EXPECT_EQ(usage.time, (CpuTime{17'186'489'136ns, 0ns}));
  EXPECT_EQ(usage.gap, Gap::counter_reset);
}

TEST_F(CensusTest, ResetSinceThePluginsLastSampleIsCarriedToo) {
  v2("cputally/pbs-5.s", 1, 0);
  Source sampled = source("cputally/pbs-5.s");
  sampled.counter.observe({16s, 1, 0});
  store({.info = {"pbs", "5.s"}, .sources = {sampled}});
  EXPECT_THAT(figures(), ElementsAre("5.s 17+0 partial"));
}

TEST_F(CensusTest, NeitherPartFallsWhenTheTickRatioMoves) {
  v1("torque/5.s", 10'000'000'000, 1, 0);
  sweep();
  v1("torque/5.s", 11'000'000'000, 1, 1);
  EXPECT_THAT(figures(), ElementsAre("5.s 10+1 running"));
}

TEST_F(CensusTest, LostCgroupLeavesTheLastSampleAsALowerBound) {
  Source gone = source("cputally/pbs-5.s");
  gone.counter.observe({8s, 3, 1});
  gone.was_read = true;
  store({.info = {"pbs", "5.s"}, .sources = {gone}});
  EXPECT_THAT(figures(), ElementsAre("5.s 6+2 partial"));
}

TEST_F(CensusTest, JobThatCouldNotBeAttachedHasNoFigureAndSaysWhy) {
  v2(".", 900, 100);
  store({.info = {"pbs", "5.s"}, .gap = Gap::attach_failed});
  EXPECT_THAT(figures(), ElementsAre("5.s unknown"));
  EXPECT_THAT(sweep().at(0)->problem, HasSubstr("could not be put in a cgroup"));
}

TEST_F(CensusTest, EndedAbandonedOrphanedAndEarlierBootsJobsAreNotListed) {
  v2("cputally/pbs-1", 1, 0);
  v2("cputally/pbs-2", 1, 0);
  v2("cputally/pbs-4", 1, 0);
  v2("cputally/pbs-5", 1, 0);
  for (const char* id : {"2", "4", "5"}) populate(concat("unified/cputally/pbs-", id), false);
  populate("unified/cputally/pbs-4/run-1");
  store({.info = {"pbs", "1"}, .sources = {source("cputally/pbs-1")}, .has_ended = true});
  store({.info = {"pbs", "2"}, .keeper = dead_keeper(), .sources = {source("cputally/pbs-2")}});
  store({.info = {"pbs", "3"}, .boot_id = "earlier"});
  store({.info = {"pbs", "4"}, .keeper = dead_keeper(), .sources = {source("cputally/pbs-4")}});
  EXPECT_THAT(figures(), ElementsAre("4 1+0 running"));
}

TEST_F(CensusTest, JobWhoseEarlierStepsHereMayHaveTakenItsGroupAlongIsALowerBound) {
  int id = 0;
  for (const char* step : {"0", "1", "1.node2", "2.node2", "batch"}) {
    v2(concat("cputally/any-", ++id), 1, 0);
    store({.info = {"any", concat(id), step}});
  }
  EXPECT_THAT(figures(), ElementsAre("1 1+0 running", "2 1+0 partial", "3 1+0 running",
                                     "4 1+0 partial", "5 1+0 running"));
}

TEST_F(CensusTest, DamagedStateMakesThatJobAloneALowerBound) {
  v2("cputally/slurm-1", 1, 0);
  v2("cputally/slurm-10", 2, 0);
  tree_.write("run/jobs/slurm-1~batch.json", "{\"vers");
  EXPECT_THAT(figures(), ElementsAre("1 1+0 partial", "10 2+0 running"));
  EXPECT_THAT(census_.value().problems(), ElementsAre(HasSubstr("slurm-1~batch.json")));
}

TEST_F(CensusTest, JobInsideAnotherSchedulersJobIsFoundThroughItsState) {
  v2("slurmstepd.scope/job_1", 9, 1);
  v2("slurmstepd.scope/job_1/cputally/pbs-2", 4, 1);
  store({.info = {"pbs", "2"}, .sources = {source("slurmstepd.scope/job_1/cputally/pbs-2")}});
  EXPECT_THAT(figures(), ElementsAre("2 4+1 running", "1 9+1 running"));
}

TEST_F(CensusTest, LaterSweepsSeeNewJobsNewStateAndEndedJobs) {
  v2("cputally/pbs-1", 1, 0);
  sweep();
  std::filesystem::remove_all(tree_.path("fs/unified/cputally/pbs-1"));
  v2("cputally/pbs-2", 2, 0);
  EXPECT_THAT(figures(), ElementsAre("2 2+0 running"));
  store({.info = {"pbs", "2"}, .gap = Gap::attached_late});
  EXPECT_THAT(figures(), ElementsAre("2 2+0 partial"));
}

TEST_F(CensusTest, HoldsNoMoreDescriptorsThanAllowedAndStillReadsEveryJob) {
  const auto open_files = [] {
    return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd"));
  };
  descriptors_ = 5;
  sweep();
  const auto before = open_files();
  for (int i = 0; i < 20; ++i) v1(concat("torque/", i), 1'000'000'000, 1, 0);
  sweep();
  v1("torque/20", 1'000'000'000, 1, 0);
  EXPECT_THAT(figures(),
              testing::AllOf(testing::SizeIs(21), testing::Each(HasSubstr(" 1+0 running"))));
  EXPECT_EQ(open_files() - before, 4);
}

TEST(CoresInWeight, IsAHundredthOfItUnlessThatCouldBeTheDefault) {
  const test::Tree tree{{"four/cpu.weight", "400\n"},
                        {"one/cpu.weight", "100\n"},
                        {"two/cpu.shares", "200\n"},
                        {"unset/cpu.shares", "1024\n"}};
  const auto cores = [&](const char* name, unsigned machine) {
    return cores_in_weight(AT_FDCWD, tree.path(name), machine).value_or(0);
  };
  EXPECT_THAT((std::array{cores("four", 128), cores("one", 64), cores("one", 128), cores("two", 8),
                          cores("unset", 8)}),
              ElementsAre(4, 1, 0, 2, 0));
}

TEST(CountCpus, ReadsRangesAndRefusesTheRest) {
  EXPECT_EQ(count_cpus("0-3,8,10-11\n"), 7U);
  for (const char* list : {"", "\n", "3-1", "0-x", "a", "0,,1"}) {
    EXPECT_EQ(count_cpus(list), std::nullopt) << list;
  }
}

}  // namespace
}  // namespace cputally
