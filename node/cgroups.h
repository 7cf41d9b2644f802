// The cgroup hierarchies of this machine, or of a copy of another's, and the choice between them.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/cgroup.h"
#include "core/config.h"

namespace cputally {

class Cgroups {
 public:
  // From the mount table.
  static Result<std::unique_ptr<Cgroups>> of_this_machine();
  // `directory` stands for /sys/fs/cgroup, and may be a plain copy.
  static Result<std::unique_ptr<Cgroups>> under(const std::string& directory);

  // The hierarchy of that version, or null. On a pure v1 host, v2 is a private mount, there once
  // anyone has made groups in it.
  const Hierarchy* get(CgroupVersion version);
  // Those that exist, v2 first.
  std::vector<const Hierarchy*> all();

  // Where to make groups of our own. Never v1 beside another controller unless the site asks: a
  // new group under `cpu` would change the job's share of the machine.
  Result<const Hierarchy*> for_own_groups(HierarchyChoice choice);

  // The cgroup that `membership`, the text of /proc/PID/cgroup, names in `hierarchy`.
  std::optional<std::string> path_of(const Hierarchy& hierarchy, std::string_view membership) const;

  bool is_live() const { return is_live_; }
  bool v2_is_mounted() const { return v2_is_mounted_; }
  bool cpuacct_is_shared() const { return cpuacct_is_shared_; }

 private:
  Result<const Hierarchy*> private_v2(bool first_use);

  std::unique_ptr<Hierarchy> v1_;
  std::unique_ptr<Hierarchy> v2_;
  std::string v1_root_ = "/";
  std::string v2_root_ = "/";
  bool v2_is_mounted_ = false;
  bool cpuacct_is_shared_ = false;
  bool is_live_ = false;
  std::mutex private_mutex_;
  std::optional<Error> private_failure_;
};

// `path` and `name` joined; the root is ".".
std::string child_path(std::string_view path, std::string_view name);
std::string parent_path(std::string_view path);
bool is_within(std::string_view path, std::string_view ancestor);

}  // namespace cputally
