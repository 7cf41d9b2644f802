#include "plugin/gridengine/task/spool.h"

#include <gtest/gtest.h>

namespace cputally::gridengine {
namespace {

using namespace std::chrono_literals;

JobInfo task_with(const std::string& lines) {
  return parse_task_config("pe=none\nqueue=all.q\njob_id=12\nja_task_id=0\n" + lines).value();
}

TEST(TaskConfig, NamesJobsArrayTasksAndTasksOfParallelJobs) {
  EXPECT_EQ(describe(task_with("")), "job 12");
  EXPECT_EQ(task_with("ja_task_id=3\n").id, "12.3");
  EXPECT_EQ(task_with("pe=mpi\n").step, "master");
  EXPECT_EQ(task_with("pe=mpi\npe_task_id=2.node7\n").step, "2.node7");
}

TEST(TaskConfig, KeepsAValueWholeAndIsNotMisledByIt) {
  const JobInfo info = task_with("job_name=a=b\njob_arg1=queue=other\nqueue_tmpdir=/tmp\n");
  EXPECT_EQ(info.name, "a=b");
  EXPECT_EQ(info.queue, "all.q");
}

TEST(TaskConfig, WithoutAnIdIsRefused) {
  EXPECT_FALSE(parse_task_config(""));
  EXPECT_FALSE(parse_task_config("queue=a\nja_task_id=0\njob_id=../1\n"));
}

TEST(TaskUsage, ChangesInItsTwoTimesAlone) {
  EXPECT_EQ(with_cpu_time("signal=9\nru_utime=0.010000\nru_stime=0.000000\nru_maxrss=4\n",
                          {24h * 365 * 1024 + 50us, 1'999'999'600ns}),
            "signal=9\nru_utime=32292864000.000050\nru_stime=2.000000\nru_maxrss=4\n");
}

TEST(TaskUsage, IsReadOnlyIfBothTimesAreNumbers) {
  EXPECT_TRUE(parse_task_usage("ru_utime=1.500000\nru_stime=0.250000\n") ==
              (CpuTime{1500ms, 250ms}));
  for (const char* system : {"", "ru_stime=", "ru_stime=nan", "ru_stime=-1", "ru_stime=1e99"}) {
    EXPECT_FALSE(parse_task_usage(concat("ru_utime=1\n", system))) << system;
  }
}

}  // namespace
}  // namespace cputally::gridengine
