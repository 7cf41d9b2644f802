#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "node/sweep.h"
#include "tests/kernel/fixture.h"

namespace cputally::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr CpuTime kMostlyUser{400ms, 40ms};
constexpr CpuTime kMostlySystem{40ms, 400ms};
constexpr CpuTime kShort{200ms, 0ms};

INSTANTIATE_TEST_SUITE_P(Kernel, RealCgroups, testing::Values("auto", "v1", "v2"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(RealCgroups, AKilledJobKeepsItsTimeAndLeavesNothingBehind) {
  Job& job = open();
  Burner& burner = attached_to(job);
  burner.burn(kMostlyUser);
  burner.kill();
  const Usage usage = job.end().value();
  EXPECT_TRUE(agrees(usage.time, burner.truth()));
  EXPECT_EQ(usage.quality, Quality::final);
  job.close();
  EXPECT_THAT(children("cputally"), IsEmpty());
  EXPECT_THAT(state_files(), IsEmpty());
  EXPECT_EQ(journal_lines().size(), 1);
  EXPECT_THAT(log_, IsEmpty());
}

TEST_P(RealCgroups, ChildrenThatNobodyWaitsForCountAndSamplesNeverFall) {
  Job& job = open();
  Burner& burner = attached_to(job);
  CpuTime before;
  for (int child = 0; child < 2; ++child) {
    burner.burn_in_child(kMostlySystem);
    const CpuTime now = job.sample().value().time;
    EXPECT_TRUE(now.user >= before.user && now.system > before.system);
    before = now;
  }
  EXPECT_TRUE(agrees(job.end().value().time, burner.truth()));
}

TEST_P(RealCgroups, ASurvivorGoesBackWhereItCameFromAndThePoolKeepsTheTime) {
  Job& job = open();
  Burner& burner = attached_to(job);
  EXPECT_TRUE(is_within(cgroup_of(burner.pid()), origin_ + "/cputally"));
  burner.burn(kShort);
  job.end();
  job.close();
  EXPECT_EQ(cgroup_of(burner.pid()), origin_);
  EXPECT_THAT(children("cputally"), IsEmpty());
  EXPECT_TRUE(agrees(split(hierarchy_->read(origin_ + "/cputally").value()), burner.truth()));
}

TEST_P(RealCgroups, TasksFromDifferentCgroupsStayBeneathThemAndAddUp) {
  Burner& first = attached_to(open(), "daemon");
  Burner& second = attached_to(open(), "ssh");
  EXPECT_EQ(error_of(open().attach(second.pid())), "") << "attaching twice changes nothing";
  EXPECT_TRUE(is_within(cgroup_of(second.pid()), origin_ + "/ssh"));
  first.burn(kShort);
  second.burn(kShort);
  EXPECT_TRUE(agrees(open().end().value().time, first.truth() + second.truth()));
}

TEST_P(RealCgroups, StepsAreApartAndTheJobsGroupGoesWithTheLast) {
  Job& batch = open({.info = {.step = "batch"}});
  Job& step = open({.info = {.step = "0"}});
  attached_to(batch);
  Burner& burner = attached_to(step);
  burner.burn(kShort);
  EXPECT_TRUE(agrees(step.end().value().time, burner.truth()));
  step.close();
  const std::string job = concat(origin_, "/cputally/test-", ::getpid());
  EXPECT_TRUE(agrees(split(hierarchy_->read(job).value()), burner.truth()));
  EXPECT_TRUE(agrees(batch.end().value().time, {}));
  batch.close();
  EXPECT_THAT(children("cputally"), IsEmpty());
}

TEST_P(RealCgroups, TwoDaemonsOnOneHostDoNotCountEachOthersShare) {
  Job& idle = open({}, "left");
  attached_to(idle);
  attached_to(open({}, "right")).burn(kShort);
  EXPECT_TRUE(agrees(idle.sample().value().time, {}));
  EXPECT_TRUE(agrees(idle.end().value().time, {}));
}

TEST_P(RealCgroups, ARerunStartsFromZeroAndTheRunThatNeverEndedIsJournalled) {
  Burner& survivor = attached_to(open({.info = {.run = "1"}}));
  survivor.burn(kShort);
  Job& rerun = open({.info = {.run = "2"}});
  attached_to(rerun);
  survivor.burn(kShort);
  EXPECT_TRUE(agrees(rerun.end().value().time, {}));
  ASSERT_EQ(journal_lines().size(), 1);
  EXPECT_EQ(journal_lines()[0]["gap"], "never_ended");
  EXPECT_GE(journal_lines()[0]["total_seconds"], 0.19);
}

TEST_P(RealCgroups, AJobIsFoundAgainWhenItsStateIsGoneButAnotherRunIsNot) {
  Burner& burner = attached_to(open({.info = {.run = "1"}}));
  burner.burn(kShort);
  std::filesystem::remove_all(tree_.path("run"));
  EXPECT_EQ(open({.info = {.run = "2"}}).end().error().code, Job::kUnseen);
  Job& job = open({.info = {.run = "1"}});
  EXPECT_TRUE(agrees(job.end().value().time, burner.truth()));
  job.close();
  EXPECT_EQ(cgroup_of(burner.pid()), origin_);
}

TEST_P(RealCgroups, WithNeitherStateNorKeeperAJobIsClearedUpAsPartial) {
  attached_to(open({.keeper_pid = ::getpid()}));
  std::filesystem::remove_all(tree_.path("run"));
  Job& job = open();
  EXPECT_EQ(job.end().value().gap, Gap::state_lost);
  job.close();
  EXPECT_THAT(children("cputally"), IsEmpty());
}

TEST_P(RealCgroups, TheSweepTakesACrashedJobAndNeverALiveOneThoughItIsEmpty) {
  Burner& daemon = new_burner();
  attached_to(open({.info = {.id = "crashed"}, .keeper_pid = daemon.pid()})).burn(kShort);
  attached_to(open({.info = {.id = "live"}, .keeper_pid = ::getpid()})).kill();
  daemon.kill();
  sweep(new_node());
  sweep(new_node());
  EXPECT_THAT(children("cputally"), ElementsAre("test-live"));
  EXPECT_THAT(state_files(), ElementsAre("test-live.json"));
  ASSERT_EQ(journal_lines().size(), 1);
  EXPECT_EQ(journal_lines()[0]["quality"], "partial");
}

TEST_P(RealCgroups, TheJournalNamesANumericOwnerEvenAfterACrashAndKeepsANameOfDigits) {
  Burner& daemon = new_burner();
  attached_to(open({.info = {.id = "ids", .user = "0", .group = "0", .has_numeric_owner = true},
                    .keeper_pid = daemon.pid()}));
  daemon.kill();
  sweep(new_node());
  Job& job = open({.info = {.user = "0", .group = "0"}});
  attached_to(job);
  job.end();
  job.close();
  std::vector<std::string> owners;
  for (const auto& line : journal_lines())
    owners.push_back(concat(line["user"].dump(), line["group"].dump()));
  EXPECT_THAT(owners, ElementsAre(R"("root""root")", R"("0""0")"));
}

TEST_P(RealCgroups, TheSchedulersCgroupIsReadAndNothingIsMadeInIt) {
  const std::string group = concat("pbs_jobs.service/jobid/", ::getpid(), ".srv");
  Burner& burner = new_burner(group);
  burner.burn(kShort);
  Job& job = open({.info = {.scheduler = "pbs", .id = concat(::getpid(), ".srv")}});
  ASSERT_EQ(error_of(job.attach(burner.pid())), "");
  EXPECT_TRUE(agrees(job.end().value().time, burner.truth()));
  EXPECT_THAT(children(group), IsEmpty());
  job.close();
  EXPECT_EQ(cgroup_of(burner.pid()), child_path(origin_, group));
}

TEST_P(RealCgroups, AComponentOfAHeterogeneousStepStaysInSlurmsCgroup) {
  const std::string task = "slurmstepd.scope/job_7/step_0+1/user/task_0";
  Job& job = open({.info = {.scheduler = "slurm", .id = "7", .step = "0"}});
  Burner& burner = attached_to(job, task);
  burner.burn(kShort);
  EXPECT_TRUE(agrees(job.end().value().time, burner.truth()));
  EXPECT_THAT(children(task), IsEmpty());
}

TEST_P(RealCgroups, NothingIsMadeInTheSchedulersCgroupOfAnotherJob) {
  const std::string task = "slurmstepd.scope/job_7/step_0/user/task_0";
  Job& job = open({.info = {.scheduler = "slurm", .id = "8", .step = "0"}});
  EXPECT_FALSE(job.attach(new_burner(task).pid()));
  EXPECT_THAT(children(task), IsEmpty());
}

TEST_P(RealCgroups, ACgroupThatAUserHasNamedLikeTheSchedulersIsNotBelieved) {
  const std::string id = concat(::getpid(), ".srv");
  Burner& burner = new_burner("delegated/jobid/" + id);
  ASSERT_EQ(::fchownat(hierarchy_->root(), (origin_ + "/delegated/jobid").c_str(), 59001, 0, 0), 0);
  EXPECT_FALSE(open({.info = {.scheduler = "pbs", .id = id}}).end());
  EXPECT_FALSE(open({.info = {.scheduler = "pbs", .id = id}}).attach(burner.pid()));
}

TEST_P(RealCgroups, AProcessAdoptedFromALoginKeepsItsTimeWhenTheLoginsCgroupGoes) {
  const std::string home = cgroup_of(0);
  ASSERT_EQ(error_of(hierarchy_->attach(origin_, ::getpid())), "");
  Job& job = open();
  Burner& burner = attached_to(job, "session-3.scope");
  ASSERT_EQ(error_of(hierarchy_->attach(home, ::getpid())), "");
  burner.burn(kShort);
  EXPECT_EQ(error_of(hierarchy_->remove(origin_ + "/session-3.scope")), "");
  const Usage usage = job.end().value();
  EXPECT_EQ(usage.quality, Quality::final);
  EXPECT_TRUE(agrees(usage.time, burner.truth()));
}

TEST_P(RealCgroups, AnAdoptedSessionDoesNotStandInForATaskThatWasMissed) {
  Job& session = open({.is_one_task = true});
  attached_to(session);
  attached_to(session);
  EXPECT_EQ(open().end({.tasks = 1}).value().quality, Quality::final);
  EXPECT_EQ(open().end({.tasks = 2}).value().gap, Gap::attached_late);
}

TEST_P(RealCgroups, AGroupThatCouldOnlyBeHalfMadeIsRemoved) {
  if (is_v1(*hierarchy_)) GTEST_SKIP() << "only v2 can limit the depth";
  const Fd depth = open_file(origin_ + "/cgroup.max.depth", O_WRONLY, hierarchy_->root()).value();
  ASSERT_EQ(error_of(write_all(depth.get(), "3", "depth")), "");
  EXPECT_FALSE(open({.info = {.step = "0"}}).attach(new_burner().pid()));
  EXPECT_THAT(children("cputally"), IsEmpty());
}

TEST_P(RealCgroups, ASlotsCgroupCountsFromTheRunsStart) {
  Burner& burner = new_burner("htcondor/_execute_slot1_1@host");
  burner.burn(kMostlySystem);
  burner.forget_the_past();
  Job& job = open({.info = {.scheduler = "htcondor"}, .slot = "slot1_1@host"});
  ASSERT_EQ(error_of(job.attach(burner.pid())), "");
  EXPECT_TRUE(job.is_in_scheduler_cgroup());
  burner.burn(kShort);
  // getrusage rescales its whole split at each call, so of a difference only the total is true.
  EXPECT_TRUE(agrees(job.end().value().time, {burner.truth().total(), {}}));
}

TEST_P(RealCgroups, ACgroupRemovedUnderAHeldDescriptorLeavesALowerBound) {
  Job& job = open();
  Burner& burner = attached_to(job);
  burner.burn(kShort);
  const CpuTime sampled = job.sample().value().time;
  ASSERT_EQ(error_of(release_own_group(*hierarchy_, job.state().sources.at(0))), "");
  const Usage usage = job.end().value();
  EXPECT_EQ(usage.gap, Gap::cgroup_lost);
  EXPECT_TRUE(usage.time.total() == sampled.total());
}

TEST_P(RealCgroups, ACounterResetLosesNothingThatWasSampled) {
  if (!is_v1(*hierarchy_)) GTEST_SKIP() << "only v1 counters can be reset";
  Job& job = open();
  Burner& burner = attached_to(job);
  burner.burn(kMostlyUser);
  job.sample();
  const Source& source = job.state().sources.at(0);
  for (const std::string& group : {source.path, child_path(source.path, source.leaf)}) {
    const Fd usage = open_file(group + "/cpuacct.usage", O_WRONLY, hierarchy_->root()).value();
    ASSERT_EQ(error_of(write_all(usage.get(), "0", group)), "");
  }
  burner.burn(kShort);
  const Usage usage = job.end().value();
  EXPECT_EQ(usage.gap, Gap::counter_reset);
  EXPECT_TRUE(agrees(stretch(burner.truth(), usage.time.total()), burner.truth()));
}

TEST_P(RealCgroups, TheGroupThatGivesTheFinalSplitIsNeverPolled) {
  Job& job = open();
  attached_to(job).burn(kShort);
  for (int poll = 0; poll < 3; ++poll) job.sample();
  const Source& source = job.state().sources.at(0);
  int held = 0;
  for (const auto& descriptor : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code closed;
    const std::string target = std::filesystem::read_symlink(descriptor, closed);
    held += target.find(source.path) != std::string::npos ? 1 : 0;
    EXPECT_THAT(target, testing::Not(testing::HasSubstr(child_path(source.path, source.leaf))));
  }
  EXPECT_GT(held, 0);

  // With the polled group's split skewed, as on nohz_full cores, the final one is still right.
  JobState state = nodes_[0]->store()->load(state_files().at(0)).value().value();
  Counter& polled = state.sources[0].counter;
  polled = {.baseline = {.total = 150ms},
            .last = {.total = 150ms},
            .carried = {0ms, 150ms},
            .used = {0ms, 150ms}};
  ASSERT_EQ(error_of(nodes_[0]->store()->save(state_files().at(0), state)), "");
  EXPECT_TRUE(open().sample().value().time.system >= 150ms);
  EXPECT_TRUE(agrees(open().end().value().time, burners_[0]->truth()));
}

TEST_P(RealCgroups, AFailedAttachMakesEvenALaterTasksFigurePartial) {
  Burner& gone = new_burner();
  const pid_t pid = gone.pid();
  gone.kill();
  EXPECT_FALSE(open().attach(pid));
  attached_to(open());
  EXPECT_EQ(open().end().value().gap, Gap::attach_failed);
}

TEST_P(RealCgroups, UsersCanReadOurGroupsAndStateWhateverTheDaemonsUmask) {
  const mode_t before = ::umask(077);
  Job& job = open();
  attached_to(job);
  ::umask(before);
  struct stat status {};
  for (const std::string& path :
       {origin_ + "/cputally", job.state().sources.at(0).path, tree_.path("run/jobs"),
        tree_.path("run/jobs/" + state_files().at(0))}) {
    ASSERT_EQ(::fstatat(hierarchy_->root(), path.c_str(), &status, 0), 0);
    EXPECT_EQ(status.st_mode & 0066, 0044) << path;
  }
}

TEST_P(RealCgroups, WhereOnlyV1IsMountedAPrivateCgroup2MeasuresAndShowsInNoMountTable) {
  if (GetParam() != std::string_view("v2") ||
      nodes_[0]->cgroups().get(CgroupVersion::v1) == nullptr) {
    GTEST_SKIP() << "needs cpuacct, and is run for v2";
  }
  const pid_t child = ::fork();
  if (child == 0) {
    // From a cgroup namespace, mounting cgroup2 cannot change the host's mount options.
    EXPECT_EQ(error_of(hierarchy_->attach(origin_, ::getpid())), "");
    EXPECT_EQ(::unshare(CLONE_NEWNS | CLONE_NEWCGROUP), 0);
    EXPECT_EQ(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), 0);
    for (const CgroupMount& mount : parse_cgroup_mounts(read_proc(0, "mountinfo").value())) {
      if (mount.version == CgroupVersion::v2) ::umount2(mount.point.c_str(), MNT_DETACH);
    }
    const std::string mounts = read_proc(0, "mountinfo").value();
    {
      Burner burner;
      EXPECT_EQ(error_of(open().attach(burner.pid())), "");
      burner.burn(kShort);
      EXPECT_TRUE(agrees(open().end().value_or(Usage()).time, burner.truth()));
      EXPECT_EQ(read_proc(0, "mountinfo").value(), mounts);
    }
    ::_exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(children("cputally"), testing::SizeIs(1));
}

}  // namespace
}  // namespace cputally::test
