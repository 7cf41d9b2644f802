#include "cgroupv1/hierarchy.h"

#include <array>

#include "cgroupv1/groups.h"

namespace cputally::cgroupv1 {
namespace {

class CpuacctFiles final : public Meter {
 public:
  CpuacctFiles(Fd usage, Fd stat) : usage_(std::move(usage)), stat_(std::move(stat)) {}

  Result<Reading> read() const override {
    std::array<char, 32> usage_buffer;
    std::array<char, 256> stat_buffer;
    const auto usage = reread(usage_, usage_buffer, "cpuacct.usage");
    if (!usage) return pass(usage);
    const auto stat = reread(stat_, stat_buffer, "cpuacct.stat");
    if (!stat) return pass(stat);
    return parse_cpuacct(*usage, *stat);
  }

 private:
  Fd usage_;
  Fd stat_;
};

class Cpuacct final : public Hierarchy {
 public:
  using Hierarchy::Hierarchy;

  CgroupVersion version() const override { return CgroupVersion::v1; }

  Result<std::unique_ptr<Meter>> open_in(int parent, const std::string& path) const override {
    auto usage = open_counter(path, parent, "cpuacct.usage");
    auto stat = open_counter(path, parent, "cpuacct.stat");
    if (!usage || !stat) return pass(usage ? stat : usage);
    return std::make_unique<CpuacctFiles>(std::move(*usage), std::move(*stat));
  }

  Status create(const std::string& path) const override {
    return named(create_group(root(), path), "cannot create the cgroup ", path);
  }

  Status attach(const std::string& path, pid_t pid) const override {
    return named(join_group(path, pid), concat("cannot move process ", pid, " to "), path);
  }

  Status remove(const std::string& path) const override {
    return named(remove_group(root(), path), "cannot remove the cgroup ", path);
  }

 private:
  Status named(const Status& status, std::string_view action, const std::string& path) const {
    if (status) return {};
    return Failure(
        Error{concat(action, describe(path), ": ", status.error().message), status.error().code});
  }
};

}  // namespace

std::unique_ptr<Hierarchy> hierarchy_at(Fd root, std::string place) {
  return std::make_unique<Cpuacct>(std::move(root), std::move(place));
}

Result<Reading> parse_cpuacct(std::string_view usage, std::string_view stat) {
  const auto total = usage.ends_with('\n') ? parse_number<uint64_t>(trim(usage)) : std::nullopt;
  if (!total) return fail("cpuacct.usage is empty, cut short or damaged");
  const auto [user, system] = keyed_numbers<2>(stat, {"user", "system"});
  if (!user || !system) return fail("cpuacct.stat is empty, cut short or damaged");
  return Reading{Nanos(*total), *user, *system};
}

}  // namespace cputally::cgroupv1
