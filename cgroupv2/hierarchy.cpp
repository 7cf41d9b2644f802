#include "cgroupv2/hierarchy.h"

#include <unistd.h>

#include <array>

namespace cputally::cgroupv2 {
namespace {

class CpuStat final : public Meter {
 public:
  explicit CpuStat(Fd file) : file_(std::move(file)) {}

  Result<Reading> read() const override {
    std::array<char, 1024> buffer;
    return reread(file_, buffer, "cpu.stat").and_then(parse_cpu_stat);
  }

 private:
  Fd file_;
};

class Unified final : public Hierarchy {
 public:
  using Hierarchy::Hierarchy;

  CgroupVersion version() const override { return CgroupVersion::v2; }

  Result<std::unique_ptr<Meter>> open_in(int parent, const std::string& path) const override {
    auto file = open_counter(path, parent, "cpu.stat");
    if (!file) return pass(file);
    return std::make_unique<CpuStat>(std::move(*file));
  }

  Status create(const std::string& path) const override {
    const Status made = make_directories(path, 0755, root());
    if (!made) return fail_with(made.error().code, "cannot create the cgroup ", describe(path));
    return {};
  }

  Status attach(const std::string& path, pid_t pid) const override {
    const Status moved =
        open_file(path + "/cgroup.procs", O_WRONLY, root()).and_then([&](const Fd& procs) {
          return write_all(procs.get(), std::to_string(pid), path);
        });
    if (moved) return {};
    return fail_with(moved.error().code, "cannot move process ", pid, " to ", describe(path));
  }

  Status remove(const std::string& path) const override {
    if (::unlinkat(root(), path.c_str(), AT_REMOVEDIR) == 0) return {};
    const int code = errno;
    return fail_with(code, "cannot remove the cgroup ", describe(path));
  }
};

}  // namespace

std::unique_ptr<Hierarchy> hierarchy_at(Fd root, std::string place) {
  return std::make_unique<Unified>(std::move(root), std::move(place));
}

Result<Reading> parse_cpu_stat(std::string_view text) {
  // nice_usec is part of user time, and unscaled.
  const auto [usage, user, system] =
      keyed_numbers<3>(text, {"usage_usec", "user_usec", "system_usec"});
  if (!usage || !user || !system) return fail("cpu.stat is empty, cut short or damaged");
  return Reading{Nanos(*usage) * 1000, *user, *system};
}

}  // namespace cputally::cgroupv2
