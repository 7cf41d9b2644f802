#include "node/cgroups.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "cgroupv1/groups.h"
#include "cgroupv1/hierarchy.h"
#include "cgroupv2/hierarchy.h"
#include "cgroupv2/private_mount.h"
#include "node/proc.h"

namespace cputally {

Result<std::unique_ptr<Cgroups>> Cgroups::of_this_machine() {
  const auto table = read_proc(0, "mountinfo");
  if (!table) return pass(table);
  std::vector<CgroupMount> mounts = parse_cgroup_mounts(*table);
  // A later mount covers an earlier one at the same point; of the rest, the widest and writable.
  std::ranges::reverse(mounts);
  for (auto mount = mounts.begin(); mount != mounts.end(); ++mount) {
    const auto covered = [&](const CgroupMount& other) { return other.point == mount->point; };
    mounts.erase(std::remove_if(mount + 1, mounts.end(), covered), mounts.end());
  }
  std::ranges::stable_sort(mounts, {}, [](const CgroupMount& mount) {
    return std::pair(mount.root.size(), mount.read_only);
  });

  auto cgroups = std::make_unique<Cgroups>();
  cgroups->is_live_ = true;
  for (CgroupMount& mount : mounts) {
    const bool v1 = mount.version == CgroupVersion::v1;
    // A root of /.. lies outside our cgroup namespace: no process's path can be followed from it.
    if ((v1 ? cgroups->v1_ : cgroups->v2_) || mount.root.starts_with("/..")) continue;
    auto root = open_directory(mount.point);
    if (!root && (root.error().code == EMFILE || root.error().code == ENFILE)) return pass(root);
    struct stat status {};
    if (!root || ::fstat(root->get(), &status) != 0 || status.st_dev != mount.device) continue;
    if (v1) {
      cgroups->v1_ = cgroupv1::hierarchy_at(std::move(*root), mount.point);
      cgroups->v1_root_ = mount.root;
      cgroups->cpuacct_is_shared_ = mount.shared;
    } else {
      cgroups->v2_ = cgroupv2::hierarchy_at(std::move(*root), mount.point);
      cgroups->v2_root_ = mount.root;
      cgroups->v2_is_mounted_ = true;
    }
  }
  return cgroups;
}

Result<std::unique_ptr<Cgroups>> Cgroups::under(const std::string& directory) {
  const auto names = list_directory(directory, EntryKind::directory);
  if (!names) return pass(names);
  auto cgroups = std::make_unique<Cgroups>();
  // Every v1 group has a cpu.stat too, so only the names at the top tell the versions apart.
  std::string unified = directory;
  for (const std::string& name : *names) {
    const std::string place = concat(directory, '/', name);
    if (name == "unified") unified = place;
    if (concat(',', name, ',').find(",cpuacct,") == std::string::npos) continue;
    auto root = open_directory(place);
    if (!root) return pass(root);
    cgroups->v1_ = cgroupv1::hierarchy_at(std::move(*root), place);
    cgroups->cpuacct_is_shared_ = name != "cpuacct";
  }
  if (!cgroups->v1_ || unified != directory) {
    auto root = open_directory(unified);
    if (!root) return pass(root);
    cgroups->v2_ = cgroupv2::hierarchy_at(std::move(*root), unified);
    cgroups->v2_is_mounted_ = true;
  }
  return cgroups;
}

Result<const Hierarchy*> Cgroups::private_v2(bool first_use) {
  const std::scoped_lock lock(private_mutex_);
  if (v2_) return v2_.get();
  if (private_failure_) return Failure(*private_failure_);
  if (!v1_ || !is_live_) return fail("no cgroup2 or cpuacct hierarchy is mounted");

  // The kernel lists a v2 cgroup for every process from the first mount on.
  const auto membership = read_proc(0, "cgroup");
  if (!membership) return pass(membership);
  const auto own = parse_membership(*membership, CgroupVersion::v2);
  if (!own && !first_use) return fail("cgroup2 is not mounted");
  // Without root the mount starts at the caller's cgroup, and only from the top do paths agree.
  if (::geteuid() != 0 && (first_use || own != "/")) return fail("only root can mount cgroup2");

  auto root = cgroupv2::mount_privately();
  if (!root) {
    if (root.error().code != EMFILE) private_failure_ = root.error();
    return pass(root);
  }
  v2_ = cgroupv2::hierarchy_at(std::move(*root), "(private cgroup2)");
  return v2_.get();
}

const Hierarchy* Cgroups::get(CgroupVersion version) {
  if (version == CgroupVersion::v1) return v1_.get();
  return v2_is_mounted_ ? v2_.get() : private_v2(false).value_or(nullptr);
}

std::vector<const Hierarchy*> Cgroups::all() {
  std::vector<const Hierarchy*> found{get(CgroupVersion::v2), get(CgroupVersion::v1)};
  std::erase(found, nullptr);
  return found;
}

Result<const Hierarchy*> Cgroups::for_own_groups(HierarchyChoice choice) {
  if (choice == HierarchyChoice::v1) {
    if (!v1_) return fail("\"hierarchy: v1\" is set, but cpuacct is not mounted; set it to auto");
    return v1_.get();
  }
  if (v2_is_mounted_) return v2_.get();
  if (choice == HierarchyChoice::automatic && v1_ && !cpuacct_is_shared_ &&
      cgroupv1::can_make_groups()) {
    return v1_.get();
  }
  return private_v2(true);
}

std::optional<std::string> Cgroups::path_of(const Hierarchy& hierarchy,
                                            std::string_view membership) const {
  const auto path = parse_membership(membership, hierarchy.version());
  const std::string& root = hierarchy.version() == CgroupVersion::v1 ? v1_root_ : v2_root_;
  if (!path || path->starts_with("/..")) return std::nullopt;
  if (*path == root) return ".";
  if (root == "/") return path->substr(1);
  return is_within(*path, root) ? std::optional(path->substr(root.size() + 1)) : std::nullopt;
}

std::string child_path(std::string_view path, std::string_view name) {
  return path == "." ? std::string(name) : concat(path, '/', name);
}

std::string parent_path(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string(path.substr(0, slash));
}

bool is_within(std::string_view path, std::string_view ancestor) {
  return ancestor == "." || (path.starts_with(ancestor) &&
                             (path.size() == ancestor.size() || path[ancestor.size()] == '/'));
}

}  // namespace cputally
