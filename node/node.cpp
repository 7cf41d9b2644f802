#include "node/node.h"

#include <sys/utsname.h>

#include "node/discovery.h"
#include "node/proc.h"

namespace cputally {

Result<std::unique_ptr<Node>> Node::open(NodeOptions options) {
  auto config = load_config(options.config_path);
  if (!config) return Failure(Error{config.error().message, kBadConfig});
  auto cgroups =
      options.cgroup_root ? Cgroups::under(*options.cgroup_root) : Cgroups::of_this_machine();
  if (!cgroups) return pass(cgroups);
  auto boot_id = read_boot_id();
  if (!boot_id) return pass(boot_id);
  utsname system{};
  ::uname(&system);

  auto node = std::make_unique<Node>();
  node->config_ = std::move(*config);
  node->log_ = Log(std::move(options.log), node->config_.log_level);
  node->cgroups_ = std::move(*cgroups);
  node->boot_id_ = std::move(*boot_id);
  if (options.state_directory) node->store_.emplace(*options.state_directory);
  node->host_ = system.nodename;
  node->name_ = options.name.empty() ? node->host_ : options.name;
  const auto short_form = [](const std::string& name) {
    return lower_case(name.substr(0, name.find('.')));
  };
  if (short_form(node->name_) != short_form(node->host_)) node->instance_ = node->name_;
  return node;
}

bool Node::is_included() const { return config_.acts_on(name_) || config_.acts_on(host_); }

Result<std::vector<JobGroup>> Node::groups_of(const Hierarchy& hierarchy, const JobInfo& info,
                                              bool must_be_fresh) {
  const std::scoped_lock lock(walk_mutex_);
  Walk& walk = hierarchy.version() == CgroupVersion::v1 ? v1_walk_ : v2_walk_;
  const auto now = std::chrono::steady_clock::now();
  if (must_be_fresh || !walk.time || now - *walk.time > std::chrono::seconds(1)) {
    auto jobs = find_jobs(hierarchy);
    if (!jobs) return pass(jobs);
    walk = {now, std::move(*jobs)};
  }
  std::vector<JobGroup> groups;
  for (const JobGroup& group : walk.jobs) {
    if (group.scheduler == info.scheduler && names_job(group, info.id)) groups.push_back(group);
  }
  return groups;
}

}  // namespace cputally
