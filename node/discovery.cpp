#include "node/discovery.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

namespace cputally {
namespace {

// Users can nest groups without end in subtrees delegated to them; no scheduler goes this deep.
constexpr int kDeepestWalk = 12;

// Users name what they like in their own systemd instance, and virtual machines run no jobs of
// ours.
bool cannot_hold_jobs(std::string_view name) {
  return name == "machine.slice" || name.starts_with("user@");
}

class JobWalk {
 public:
  JobWalk(int root, const std::string& place, std::vector<std::string>* passed)
      : root_(root), place_(place), passed_(passed) {
    struct statfs system {};
    links_count_children_ = ::fstatfs(root, &system) == 0 && (system.f_type == CGROUP_SUPER_MAGIC ||
                                                              system.f_type == CGROUP2_SUPER_MAGIC);
  }

  Status enter(const std::string& path, int depth, std::vector<JobGroup>& jobs) const {
    std::optional<LayoutSet> layouts;
    std::vector<std::string> others;
    const auto sort_out = [&](std::string_view name, uint64_t inode) {
      if (!layouts) layouts = layouts_in(path);
      if (auto job = match_job(*layouts, path, name)) {
        job->inode = inode;
        jobs.push_back(std::move(*job));
      } else if (depth < kDeepestWalk && !cannot_hold_jobs(name)) {
        others.push_back(child_path(path, name));
      }
    };
    if (const Status listed = visit_directory(path, EntryKind::directory, root_, sort_out);
        !listed) {
      const int code = listed.error().code;
      if (depth > 0 && (code == ENOENT || code == ENODEV || code == EACCES)) return {};
      return fail_with(code, "cannot list ", place_, depth > 0 ? '/' + path : "");
    }
    for (const std::string& other : others) {
      if (passed_ != nullptr) passed_->push_back(other);
      if (is_leaf(other)) continue;
      if (Status below = enter(other, depth + 1, jobs); !below) return below;
    }
    return {};
  }

 private:
  // Most cgroups are leaves, and listing their dozens of control files costs five times as much.
  bool is_leaf(const std::string& path) const {
    struct stat status {};
    return links_count_children_ && ::fstatat(root_, path.c_str(), &status, 0) == 0 &&
           status.st_nlink == 2;
  }

  int root_;
  const std::string& place_;
  std::vector<std::string>* passed_;
  bool links_count_children_;
};

}  // namespace

Result<std::vector<JobGroup>> find_jobs(int root, const std::string& place,
                                        std::vector<std::string>* passed) {
  std::vector<JobGroup> jobs;
  const Status walked = JobWalk(root, place, passed).enter(".", 0, jobs);
  if (!walked) return pass(walked);
  return jobs;
}

Result<std::vector<JobGroup>> find_jobs(const Hierarchy& hierarchy,
                                        std::vector<std::string>* passed) {
  return find_jobs(hierarchy.root(), hierarchy.place(), passed);
}

std::vector<Controller> controllers_beside(Cgroups& cgroups) {
  std::vector<Controller> controllers;
  const Hierarchy* cpuacct = cgroups.get(CgroupVersion::v1);
  if (cpuacct == nullptr) return controllers;
  for (const char* name : {"cpuset", "freezer"}) {
    auto root = open_directory(concat("../", name), cpuacct->root());
    if (root) controllers.push_back({name, std::move(*root)});
  }
  return controllers;
}

std::vector<StepGroup> find_steps(const Hierarchy& hierarchy, const JobGroup& job) {
  std::vector<StepGroup> steps;
  if (const auto names = list_directory(job.path, EntryKind::directory, hierarchy.root())) {
    for (const std::string& name : *names) {
      if (auto step = match_step(job, name)) steps.push_back(std::move(*step));
    }
  }
  return steps;
}

}  // namespace cputally
