// A group that is prepared before the fork, and that each child enters by itself.
#include "tests/kernel/fixture.h"

namespace cputally::test {
namespace {

class Entrance : public RealCgroups {
 protected:
  void SetUp() override {
    RealCgroups::SetUp();
    if (IsSkipped()) return;
    if (!nodes_[0]->cgroups().v2_is_mounted()) GTEST_SKIP() << "needs cgroup2 mounted";
    home_ = cgroup_of(0);
    move_self(origin_);
  }

  void TearDown() override {
    if (!home_.empty()) move_self(home_);
    RealCgroups::TearDown();
  }

  void move_self(const std::string& path) {
    ASSERT_EQ(error_of(hierarchy_->create(path)), "");
    ASSERT_EQ(error_of(hierarchy_->attach(path, ::getpid())), "");
  }

  Job& prepared(JobSpec spec = {}) {
    spec.keeper_pid = ::getpid();
    Job& job = open(std::move(spec));
    job.prepare();
    return job;
  }

  Burner& entering(const Job& job) {
    return *burners_.emplace_back(std::make_unique<Burner>([&] { job.enter(); }));
  }

  static constexpr CpuTime kLoad{std::chrono::milliseconds(200), {}};
  std::string home_;
};

INSTANTIATE_TEST_SUITE_P(Kernel, Entrance, testing::Values("auto"));

TEST_P(Entrance, AChildIsCountedFromWhenItEntersAndOneThatDidNotIsMoved) {
  Job& job = prepared();
  Burner& early = entering(job);
  early.burn(kLoad);
  Burner& late = new_burner();
  ASSERT_EQ(error_of(job.attach(early.pid())), "");
  ASSERT_EQ(error_of(job.attach(late.pid())), "");
  late.burn(kLoad);
  const Usage usage = job.end({.tasks = 2}).value();
  EXPECT_EQ(usage.quality, Quality::final);
  EXPECT_TRUE(agrees(usage.time, early.truth() + late.truth()));
  job.close();
  EXPECT_THAT(children("cputally"), testing::IsEmpty());
}

TEST_P(Entrance, AChildOfAParentThatWasMovedMeanwhileStaysBeneathTheNewCgroup) {
  Job& job = prepared();
  move_self(origin_ + "/limited");
  Burner& burner = entering(job);
  EXPECT_EQ(cgroup_of(burner.pid()), origin_ + "/limited");
  ASSERT_EQ(error_of(job.attach(burner.pid())), "");
  EXPECT_THAT(children("cputally"), testing::IsEmpty());
  burner.burn(kLoad);
  EXPECT_TRUE(is_within(cgroup_of(burner.pid()), origin_ + "/limited"));
  const Usage usage = job.end().value();
  EXPECT_EQ(usage.quality, Quality::final);
  EXPECT_TRUE(agrees(usage.time, burner.truth()));
}

TEST_P(Entrance, TheSchedulersCgroupTakesThePlaceOfThePreparedOne) {
  Job& job = prepared({.info = {.scheduler = "slurm", .id = "7", .step = "0"}});
  Burner& burner = attached_to(job, "slurmstepd.scope/job_7/step_0/user/task_0");
  EXPECT_TRUE(job.is_in_scheduler_cgroup());
  EXPECT_THAT(children("cputally"), testing::IsEmpty());
  burner.burn(kLoad);
  EXPECT_TRUE(agrees(job.end().value().time, burner.truth()));
}

TEST_P(Entrance, AJobThatNeverBeginsHasNoFigureAndLeavesNothing) {
  Job& ended = prepared({.info = {.id = "ended"}});
  Job& closed = prepared({.info = {.id = "closed"}});
  EXPECT_THAT(children("cputally"), testing::SizeIs(2));
  EXPECT_EQ(ended.end().error().code, Job::kUnseen);
  ended.close();
  closed.close();
  EXPECT_THAT(children("cputally"), testing::IsEmpty());
  EXPECT_THAT(state_files(), testing::IsEmpty());
  EXPECT_THAT(journal_lines(), testing::IsEmpty());
}

TEST_P(Entrance, NorDoesOneWhoseGroupCouldNotBeMade) {
  const Fd depth = open_file(origin_ + "/cgroup.max.depth", O_WRONLY, hierarchy_->root()).value();
  ASSERT_EQ(error_of(write_all(depth.get(), "0", "depth")), "");
  prepared().close();
  EXPECT_THAT(state_files(), testing::IsEmpty());
}

TEST_P(Entrance, AnEarlierRunIsSweptUpOnlyAfterTheFork) {
  attached_to(open({.info = {.run = "1"}}));
  Job& rerun = prepared({.info = {.run = "2"}});
  EXPECT_THAT(journal_lines(), testing::IsEmpty());
  ASSERT_EQ(error_of(rerun.attach(entering(rerun).pid())), "");
  EXPECT_THAT(journal_lines(), testing::SizeIs(1));
  EXPECT_EQ(rerun.end({.tasks = 1}).value().quality, Quality::final);
}

TEST_P(Entrance, TasksThatTheKeeperAttachedAreKnownToWhoeverEndsTheJob) {
  Job& job = prepared();
  ASSERT_EQ(error_of(job.attach(entering(job).pid())), "");
  job.close();
  EXPECT_EQ(open().end({.tasks = 1}).value().quality, Quality::final);
}

}  // namespace
}  // namespace cputally::test
