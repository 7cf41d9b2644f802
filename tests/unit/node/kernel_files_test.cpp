#include <sys/sysmacros.h>

#include "cgroupv1/hierarchy.h"
#include "cgroupv2/hierarchy.h"
#include "node/proc.h"
#include "tests/support/printers.h"

namespace cputally {
namespace {

using namespace std::chrono_literals;

TEST(CpuStat, NeverAddsNiceTime) {
  const auto reading = cgroupv2::parse_cpu_stat(
      "usage_usec 4000000\nuser_usec 3000000\nsystem_usec 1000000\nnice_usec 2500000\n");
  EXPECT_EQ(split(reading.value()), (CpuTime{3s, 1s}));
}

TEST(CpuStat, IsNoReadingWhenCutShortAnywhere) {
  const std::string whole = "usage_usec 400\nuser_usec 300\nsystem_usec 100\n";
  for (size_t length = 0; length < whole.size(); ++length) {
    EXPECT_FALSE(cgroupv2::parse_cpu_stat(whole.substr(0, length))) << length;
  }
  EXPECT_FALSE(cgroupv2::parse_cpu_stat("nr_periods 0\nnr_throttled 0\nthrottled_time 0\n"));
  EXPECT_FALSE(cgroupv2::parse_cpu_stat("usage_usec -1\nuser_usec 0\nsystem_usec 0\n"));
}

TEST(Cpuacct, IsNoReadingWhenEitherFileIsCutShort) {
  const auto whole = cgroupv1::parse_cpuacct("4000000000\n", "user 30\nsystem 10\n");
  EXPECT_EQ(split(whole.value()), (CpuTime{3s, 1s}));
  EXPECT_FALSE(cgroupv1::parse_cpuacct("", "user 30\nsystem 10\n"));
  EXPECT_FALSE(cgroupv1::parse_cpuacct("40000", "user 30\nsystem 10\n"));
  EXPECT_FALSE(cgroupv1::parse_cpuacct("4000000000\n", "user 30\nsystem 1"));
}

TEST(MountTable, FindsCpuacctAloneOrCoMountedAndTheUnifiedHierarchy) {
  const auto mounts = parse_cgroup_mounts(
      "30 25 0:26 / /sys/fs/cgroup ro shared:9 - tmpfs tmpfs ro,mode=755\n"
      "31 30 0:27 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n"
      "32 30 0:28 / /my\\040groups rw,nosuid shared:10 - cgroup none rw,seclabel,cpuacct\n"
      "33 30 0:29 /lxc/a /cg ro - cgroup cgroup rw,blkio,cpuacct,memory,freezer\n"
      "34 30 0:30 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw,nsdelegate\n");
  ASSERT_EQ(mounts.size(), 3);
  const auto facts = [](const CgroupMount& m) {
    return std::tuple(m.version, m.point, m.root, m.read_only, m.shared);
  };
  EXPECT_EQ(facts(mounts[0]), facts({CgroupVersion::v1, "/my groups", "/", 0, false, false}));
  EXPECT_EQ(facts(mounts[1]), facts({CgroupVersion::v1, "/cg", "/lxc/a", 0, true, true}));
  EXPECT_EQ(mounts[2].version, CgroupVersion::v2);
  EXPECT_EQ(mounts[2].device, makedev(0, 30));
}

TEST(Membership, PicksTheLineOfEachVersion) {
  const char* text = "5:name=systemd:/s\n4:cpu,cpuacct:/a:b\n3:cpuset:/c\n0::/system.slice/x\n";
  EXPECT_EQ(parse_membership(text, CgroupVersion::v1), "/a:b");
  EXPECT_EQ(parse_membership(text, CgroupVersion::v2), "/system.slice/x");
  EXPECT_EQ(parse_membership("3:cpu:/c\n", CgroupVersion::v2), std::nullopt);
}

TEST(ProcessStat, IsNotFooledByTheCommandsName) {
  using std::chrono::milliseconds;
  const char* fields = " 42 7 7 0 -1 0 0 0 0 0 100 20 300 4 20 0 1 0 4242 0 0\n";
  const auto stat = parse_process_stat(concat("7 (a) Z 1 (b) S", fields));
  ASSERT_TRUE(stat);
  EXPECT_FALSE(stat->has_exited);
  EXPECT_EQ(stat->parent, 42);
  EXPECT_EQ(stat->own, (CpuTime{milliseconds(1000), milliseconds(200)}));
  EXPECT_EQ(stat->waited, (CpuTime{milliseconds(3000), milliseconds(40)}));
  EXPECT_EQ(stat->start_ticks, 4242U);
  EXPECT_TRUE(parse_process_stat(concat("7 (sh) Z", fields)).value().has_exited);
  EXPECT_FALSE(parse_process_stat("7 (cut) R 42 7"));
}

}  // namespace
}  // namespace cputally
