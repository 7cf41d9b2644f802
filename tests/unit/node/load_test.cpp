#include <gtest/gtest.h>

#include "node/load_watch.h"
#include "tests/support/tree.h"

namespace cputally {
namespace {

using namespace std::chrono_literals;
using Seconds = std::vector<std::pair<std::string, int>>;  // of each cgroup

class NodeLoadTest : public testing::Test {
 protected:
  // Paths that begin with cpuacct are in v1.
  void set(const Seconds& groups) {
    for (const auto& [path, seconds] : groups) {
      if (path.starts_with("cpuacct")) {
        tree_.write(path + "/cpuacct.usage", concat(seconds, "000000000\n"));
        tree_.write(path + "/cpuacct.stat", "user 1\nsystem 0\n");
      } else {
        tree_.write(path + "/cpu.stat",
                    concat("usage_usec ", seconds, "000000\nuser_usec 1\nsystem_usec 0\n"));
      }
    }
  }

  void remove(const std::string& path) { std::filesystem::remove_all(tree_.path(path)); }

  NodeUse so_far() { return NodeReading::take(*Cgroups::under(tree_.root()).value())->so_far(); }

  static double seconds(std::optional<Nanos> time) { return time ? to_seconds(*time) : kUnknown; }

  const NodeLoad& ten_seconds_later(const Seconds& groups) {
    set(groups);
    EXPECT_TRUE(watch_.update(now_ += 10s));
    return watch_.load();
  }

  static constexpr double kUnknown = -1;
  test::Tree tree_;
  LoadWatch watch_{tree_.root()};
  std::chrono::steady_clock::time_point now_;
};

TEST_F(NodeLoadTest, EachSchedulersEmptyPoolKeepsTheTimeOfItsEndedJobs) {
  for (const std::string pool :
       {"system.slice/slurmstepd.scope", "system.slice/n1_slurmstepd.scope", "cpuacct/slurm",
        "cpuacct/slurm_n1", "cpuacct/pbs_jobs.service/jobid", "pbs_jobs.service/jobs",
        "cpuacct/pbspro", "cpuacct/pbspro.slice", "cpuacct/torque", "cpuacct/htcondor",
        "system.slice/htcondor", "system.slice/sge.service/cputally", "cputally@n1"}) {
    set({{pool.starts_with("cpuacct") ? "cpuacct" : ".", 100}, {pool, 70}});
    EXPECT_EQ(seconds(so_far().jobs), 70) << pool;
    EXPECT_EQ(seconds(so_far().non_job()), 30) << pool;
    remove(pool.substr(0, pool.find('/')));
  }
}

TEST_F(NodeLoadTest, DaemonsInAPoolAreNotJobsButAPoolBeneathThemIs) {
  const std::string scope = "system.slice/slurmstepd.scope";
  set({{".", 100}, {scope, 70}, {scope + "/job_1", 5}, {scope + "/system", 20}});
  EXPECT_EQ(seconds(so_far().jobs), 50);
  set({{scope + "/system/cputally", 8}});
  EXPECT_EQ(seconds(so_far().jobs), 58);
}

TEST_F(NodeLoadTest, APoolInAPoolOrInAJobCountsOnce) {
  set({{"htcondor", 70}, {"htcondor/cputally", 30}, {"htcondor/x_slot1@n/cputally", 20}});
  EXPECT_EQ(seconds(so_far().jobs), 70);
}

TEST_F(NodeLoadTest, SlurmsUserGroupsAndPbsOrphansAreJobTime) {
  set({{"cpuacct/slurm", 70},
       {"cpuacct/slurm/uid_1", 9},
       {"cpuacct/slurm/uid_2/job_3", 9},
       {"cpuacct/pbspro", 7},
       {"cpuacct/pbspro/4.server.orphan", 2}});
  EXPECT_EQ(seconds(so_far().jobs), 77);
}

TEST_F(NodeLoadTest, AHybridHostAddsBothHierarchiesButASliceInBothOnce) {
  set({{"cpuacct", 100},
       {"unified", 97},
       {"cpuacct/pbspro.slice", 40},
       {"unified/pbspro.slice", 40},
       {"unified/daemon/cputally", 15}});
  EXPECT_EQ(seconds(so_far().jobs), 55);
  EXPECT_EQ(seconds(so_far().non_job()), 45);
}

TEST_F(NodeLoadTest, ACopyWithoutTheRootsCounterHasNoNonJobTime) {
  set({{"cputally", 70}});
  EXPECT_EQ(seconds(so_far().jobs), 70);
  EXPECT_EQ(seconds(so_far().non_job()), kUnknown);
}

TEST_F(NodeLoadTest, AnUnreadablePoolIsUnknownAndNotEmpty) {
  set({{".", 100}, {"cputally/pbs-1", 5}});
  EXPECT_EQ(seconds(so_far().jobs), kUnknown);
  EXPECT_EQ(seconds(so_far().non_job()), kUnknown);
}

TEST_F(NodeLoadTest, ARootThatLagsItsPoolsGivesNoNegativeTime) {
  set({{".", 69}, {"cputally", 70}});
  EXPECT_EQ(seconds(so_far().non_job()), 0);
}

TEST_F(NodeLoadTest, AParentThatHoldsOtherWorkIsNeverTakenForJobs) {
  tree_.write("condor.service/cgroup.procs", "812\n");
  for (const std::string parent : {"system.slice", "condor.service"}) set({{parent, 40}});
  ten_seconds_later({{".", 100}, {"system.slice/x_slot1@n", 5}, {"condor.service/x_slot2@n", 5}});
  EXPECT_EQ(seconds(so_far().jobs), kUnknown);
  const NodeLoad& load = ten_seconds_later({{".", 150},
                                            {"system.slice", 65},
                                            {"condor.service", 65},
                                            {"system.slice/x_slot1@n", 15},
                                            {"condor.service/x_slot2@n", 15}});
  EXPECT_EQ(load.jobs.latest(), 2);
  EXPECT_EQ(load.non_job.latest(), 3);
}

TEST_F(NodeLoadTest, APoolOfTheSitesNamingHasNoSpikeWhenFoundAndStaysOneWhenEmpty) {
  ten_seconds_later({{".", 1000}, {"farm", 900}});
  EXPECT_EQ(ten_seconds_later({{".", 1010}, {"farm", 910}, {"farm/x_slot1@n", 10}}).jobs.latest(),
            std::nullopt);
  remove("farm/x_slot1@n");
  const NodeLoad& load = ten_seconds_later({{".", 1040}, {"farm", 930}});
  EXPECT_EQ(load.jobs.latest(), 2);
  EXPECT_EQ(load.non_job.latest(), 1);
}

TEST_F(NodeLoadTest, AQueuesFirstJobCountsInFullAndItsAverageRemembersTheIdleTime) {
  ten_seconds_later({{".", 100}});
  EXPECT_EQ(ten_seconds_later({{".", 101}}).of_queue("a b").average(0), 0);
  const NodeLoad& load =
      ten_seconds_later({{".", 141}, {"cputally", 40}, {"cputally/queue-a%20b", 40}});
  EXPECT_EQ(load.of_queue("a b").latest(), 4);
  EXPECT_NEAR(load.of_queue("a b").average(2).value(), 2, 0.02);
  EXPECT_EQ(load.non_job.latest(), 0);
}

TEST_F(NodeLoadTest, APoolThatIsResetOrRemovedCostsOneIntervalAndIsThenForgotten) {
  ten_seconds_later({{".", 100}, {"cputally", 70}, {"cputally/queue-a", 70}});
  EXPECT_EQ(ten_seconds_later({{".", 110}, {"cputally", 1}}).non_job.latest(), std::nullopt);
  remove("cputally");
  EXPECT_EQ(ten_seconds_later({{".", 120}}).non_job.latest(), std::nullopt);
  const NodeLoad& load = ten_seconds_later({{".", 130}});
  EXPECT_EQ(load.non_job.latest(), 1);
  EXPECT_TRUE(load.queues.empty());
}

TEST_F(NodeLoadTest, AWatchRecoversFromAFailure) {
  LoadWatch watch(tree_.path("later"));
  EXPECT_FALSE(watch.update(now_));
  for (const int used : {10, 30}) {
    set({{"later", used}});
    EXPECT_TRUE(watch.update(now_ += 10s));
  }
  EXPECT_EQ(watch.load().non_job.latest(), 2);
}

}  // namespace
}  // namespace cputally
