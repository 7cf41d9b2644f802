#include "node/discovery.h"

#include "node/cgroups.h"

namespace cputally {
namespace {

// Users can nest groups without end in subtrees delegated to them; no scheduler goes this deep.
constexpr int kDeepestWalk = 12;

// Users name what they like in their own systemd instance, and virtual machines run no jobs of
// ours.
bool cannot_hold_jobs(std::string_view name) {
  return name == "machine.slice" || name.starts_with("user@");
}

Status walk_for_jobs(const Hierarchy& hierarchy, const std::string& path, int depth,
                     std::vector<JobGroup>& jobs, std::vector<std::string>* passed) {
  const auto names = list_directory(path, EntryKind::directory, hierarchy.root());
  if (!names) {
    const int code = names.error().code;
    if (depth > 0 && (code == ENOENT || code == ENODEV || code == EACCES)) return {};
    return fail_with(code, "cannot list ", hierarchy.describe(path));
  }
  if (passed != nullptr && depth > 0) passed->push_back(path);
  const LayoutSet layouts = names->empty() ? 0 : layouts_in(path);
  for (const std::string& name : *names) {
    if (auto job = match_job(layouts, path, name)) {
      jobs.push_back(std::move(*job));
    } else if (depth < kDeepestWalk && !cannot_hold_jobs(name)) {
      Status below = walk_for_jobs(hierarchy, child_path(path, name), depth + 1, jobs, passed);
      if (!below) return below;
    }
  }
  return {};
}

}  // namespace

Result<std::vector<JobGroup>> find_jobs(const Hierarchy& hierarchy,
                                        std::vector<std::string>* passed) {
  std::vector<JobGroup> jobs;
  const Status walked = walk_for_jobs(hierarchy, ".", 0, jobs, passed);
  if (!walked) return pass(walked);
  return jobs;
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
