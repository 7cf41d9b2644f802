// libresource_plugin.so, which pbs_mom is linked with and cannot start without. So setup copies it
// out of the installation, and it needs nothing but the C++ runtime. Torque takes one plug-in
// only: every call is passed on to the one that the site had.
#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <map>
#include <set>
#include <sstream>

#include "../common/protocol.h"
#include "reaping.h"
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

// A job that is still in its prologue may be over before pbs_mom has finished this round.
void await_prologue(const std::set<pid_t>& tasks) {
  if (tasks.size() != 1) return;
  const auto shell = *tasks.begin();
  char program[PATH_MAX];
  char ours[PATH_MAX];
  const ssize_t length =
      ::readlink(("/proc/" + std::to_string(shell) + "/exe").c_str(), program, sizeof program);
  hold_shell(shell, length > 0 && ::readlink("/proc/self/exe", ours, sizeof ours) == length &&
                        std::equal(program, program + length, ours));
}

void report(const std::string& job, const std::set<pid_t>& tasks, Resources& used) {
  static auto* const reporter = new Reporter;
  if (::access((kRunDirectory + ("/" + job)).c_str(), F_OK) != 0) {
    await_prologue(tasks);
    // The server may still hold the figure of the job's previous run.
    if (::access(kRunDirectory, F_OK) == 0) used.emplace("cput_nodes", "0");
    if (used.contains("cput_user") && used["cput_nodes"] == "0") {
      used["cput_user"] = used["cput_sys"] = kUnknown;
    }
    return;
  }
  std::string question = job;
  for (const pid_t task : tasks) question += ' ' + std::to_string(task);
  std::istringstream words(reporter->ask(job, question + '\n').value_or(""));
  used["cput_user"] = used["cput_sys"] = kUnknown;
  used["cput_nodes"] = "0";
  pid_t shell = 0;
  words >> shell >> std::ws;
  for (std::string name, value;
       std::getline(words, name, '=') && std::getline(words, value, ' ');) {
    used[name] = value;
  }
  if (shell > 0) hold_shell(shell, used["cput_nodes"] == "0" && used["cput_user"] != kUnknown);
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
