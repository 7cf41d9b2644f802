#include "node/load.h"

#include "tests/kernel/fixture.h"

namespace cputally::test {
namespace {

TEST_P(RealCgroups, AJobBetweenTwoReadingsIsItsQueuesLoadAndAnIntruderIsNot) {
  using namespace std::chrono_literals;
  // The scratch cgroup stands for /sys/fs/cgroup, so that nothing else on this machine counts.
  const std::string top = is_v1(*hierarchy_) ? "cpuacct" : "top";
  ASSERT_TRUE(hierarchy_->create(child_path(origin_, top)));
  const auto machine =
      Cgroups::under(concat("/proc/self/fd/", hierarchy_->root(), '/', origin_)).value();
  const NodeReading before = NodeReading::take(*machine).value();

  Job& job = open({.info = {.queue = "short.q"}, .placement = Placement::by_queue});
  Burner& inside = attached_to(job, top);
  Burner& intruder = new_burner(top + "/elsewhere");
  inside.burn({400ms, 0ms});
  intruder.burn({200ms, 0ms});
  inside.kill();
  ASSERT_TRUE(job.end());
  job.close();

  const NodeUse use = NodeReading::take(*machine, &before).value().since(before);
  EXPECT_TRUE(agrees({use.jobs.value()}, {inside.truth().total()}));
  EXPECT_TRUE(agrees({use.queues.at("short.q").value()}, {inside.truth().total()}));
  EXPECT_TRUE(agrees({use.non_job().value()}, {intruder.truth().total()}));
}

}  // namespace
}  // namespace cputally::test
