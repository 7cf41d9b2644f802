// libresource_plugin.so, which pbs_mom is linked with and cannot start without. So setup copies it
// out of the installation, and it needs nothing but the C++ runtime. Torque takes one plug-in
// only: every call is passed on to the one that the site had.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <set>
#include <sstream>

#include "../common/protocol.h"
#include "reporter.h"

using Resources = std::map<std::string, std::string>;

#pragma GCC visibility push(default)
void report_node_generic_resources(std::map<std::string, unsigned int>& resources);
void report_node_generic_metrics(std::map<std::string, double>& metrics);
void report_node_varattrs(Resources& attributes);
void report_node_features(std::set<std::string>& features);
void report_job_resources(const std::string& job, const std::set<pid_t>& tasks, Resources& used);
#pragma GCC visibility pop

namespace cputally::torque {
namespace {

// The site's function of the same name as `ours`, or null.
template <class Function>
Function* sites(Function* ours) {
  Dl_info self{};
  if (::dladdr(reinterpret_cast<void*>(ours), &self) == 0) return nullptr;
  void* plugin = ::dlopen(site_plugin_path(self.dli_fname).c_str(), RTLD_LAZY);
  return plugin == nullptr ? nullptr : reinterpret_cast<Function*>(::dlsym(plugin, self.dli_sname));
}

template <auto ours, class... Arguments>
void pass_on(Arguments&... arguments) {
  static const auto theirs = sites(ours);
  if (theirs != nullptr) theirs(arguments...);
}

// pbs_mom calls us for every job and then reaps whatever has exited by then, and never calls again
// for a job whose shell it has reaped. So any call before a reaping may be a job's last. One more
// round follows if a child exits during that.
bool is_about_to_reap() {
  static std::chrono::steady_clock::time_point until;
  const auto now = std::chrono::steady_clock::now();
  siginfo_t child{};
  ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT);
  if (child.si_pid != 0) until = now + std::chrono::seconds(1);
  return now < until;
}

void report(const std::string& job, const std::set<pid_t>& tasks, Resources& used) {
  static auto* const reporter = new Reporter;
  if (::access((kRunDirectory + ("/" + job)).c_str(), F_OK) != 0) {
    // The server may still hold the figure of the job's previous run.
    if (::access(kRunDirectory, F_OK) == 0) used.emplace("cput_nodes", "0");
    if (used.contains("cput_user") && used["cput_nodes"] == "0") {
      used["cput_user"] = used["cput_sys"] = kUnknown;
    }
    return;
  }
  std::string question = job + ' ' + std::string(is_about_to_reap() ? kReap : kPoll);
  for (const pid_t task : tasks) question += ' ' + std::to_string(task);
  const auto answer = reporter->ask(job, question + '\n');
  if (!answer || answer->empty()) {
    used["cput_user"] = used["cput_sys"] = kUnknown;
    used["cput_nodes"] = "0";
    return;
  }
  std::istringstream words(*answer);
  for (std::string name, value;
       std::getline(words, name, '=') && std::getline(words, value, ' ');) {
    used[name] = value;
  }
}

}  // namespace
}  // namespace cputally::torque

using cputally::torque::pass_on;

void report_node_generic_resources(std::map<std::string, unsigned int>& resources) {
  pass_on<report_node_generic_resources>(resources);
}

void report_node_generic_metrics(std::map<std::string, double>& metrics) {
  pass_on<report_node_generic_metrics>(metrics);
}

void report_node_varattrs(Resources& attributes) { pass_on<report_node_varattrs>(attributes); }

void report_node_features(std::set<std::string>& features) {
  pass_on<report_node_features>(features);
}

void report_job_resources(const std::string& job, const std::set<pid_t>& tasks, Resources& used) {
  pass_on<report_job_resources>(job, tasks, used);
  try {
    cputally::torque::report(job, tasks, used);
  } catch (const std::exception&) {
    return;  // out of memory; pbs_mom has no barrier of its own
  }
}
