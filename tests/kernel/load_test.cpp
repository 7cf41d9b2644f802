#include "node/load.h"

#include "tests/kernel/fixture.h"

namespace cputally::test {
namespace {

TEST_P(RealCgroups, AJobBetweenTwoReadingsIsItsQueuesLoadAndAnIntruderIsNot) {
  using namespace std::chrono_literals;
  // The scratch cgroup stands for the machine, so that nothing else here counts.
  const std::string scratch = concat("/proc/self/fd/", hierarchy_->root(), '/', origin_);
  if (is_v1(*hierarchy_)) std::filesystem::create_symlink(scratch, tree_.path("cpuacct"));
  const auto machine = Cgroups::under(is_v1(*hierarchy_) ? tree_.root() : scratch).value();
  const NodeReading before = NodeReading::take(*machine).value();

  Job& job = open({.info = {.queue = "short.q"}, .placement = Placement::by_queue});
  Burner& inside = attached_to(job);
  Burner& intruder = new_burner("elsewhere");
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
