#include <unistd.h>

#include <filesystem>

#include "admin/program.h"
#include "plugin/htcondor/admin/setup.h"
#include "plugin/htcondor/admin/site.h"
#include "plugin/htcondor/names.h"

namespace cputally::htcondor {
namespace {

using admin::Finding;
using admin::Verdict;

constexpr const char* kSetUpHtcondor = "cputally setup htcondor";

std::string knob_or_empty(const char* name, const char* daemon = "STARTER") {
  return knob(name, daemon).value_or("");
}

bool knob_lists(const char* name, const char* daemon, std::string_view item) {
  return lower_case(knob_or_empty(name, daemon)).find(item) != std::string::npos;
}

Finding check_release() {
  const std::string version = knob_or_empty("CONDOR_VERSION");
  std::string_view rest = version;
  const int major = parse_number<int>(take_until(rest, '.')).value_or(0);
  if (major >= 23) return {Verdict::ok, "HTCondor " + version};
  return {Verdict::warning,
          concat("HTCondor ", version, " is older than any that was tested (23)")};
}

Finding check_wrapper(const admin::Context& context, const Site& site) {
  const std::filesystem::path wrapper = knob_or_empty("USER_JOB_WRAPPER");
  if (wrapper.filename() != kStubFile) {
    return {Verdict::failure, "USER_JOB_WRAPPER is not cputally's, so no job is measured",
            kSetUpHtcondor};
  }
  if (::access(wrapper.c_str(), X_OK) != 0) {
    return {Verdict::failure, concat("no job can start without ", wrapper.native()),
            kSetUpHtcondor};
  }
  // Asked for nothing, a sound tally exits as for wrong usage.
  const std::string tally = wrapper.parent_path() / kTallyFile;
  const auto ran = admin::run_program({.arguments = {tally}, .deadline = std::chrono::seconds(3)});
  if (!ran || ran->status != 2) {
    return {Verdict::failure, tally + " does not run; reinstall cputally's HTCondor part",
            kSetUpHtcondor};
  }
  if (wrapper.parent_path() == site.folder) {
    const auto plan = plan_install(context);
    if (!plan) return {Verdict::failure, plan.error().message};
    if (!plan->changes.empty()) {
      return {Verdict::warning, "setup has yet to " + plan->changes.front().description,
              kSetUpHtcondor};
    }
  }
  return {Verdict::ok, "HTCondor's jobs run under cputally's wrapper"};
}

Finding check_slot_cgroups(const Site& site) {
  if (knob_or_empty("STARTER", "STARTD").starts_with(site.folder + '/')) {
    return {Verdict::ok, "HTCondor makes no cgroups here, so cputally makes one for each slot"};
  }
  if (!knob_or_empty("BASE_CGROUP").empty() && host_suits_its_cgroups()) {
    return {Verdict::ok, "HTCondor makes a cgroup for each job"};
  }
  return {Verdict::failure, "HTCondor's jobs have no cgroups, so figures are only lower bounds",
          kSetUpHtcondor};
}

void check_execute_host(const admin::Context& context, const Site& site,
                        std::vector<Finding>& found) {
  found.push_back(check_wrapper(context, site));
  found.push_back(check_slot_cgroups(site));
  for (const auto& [name, harmful] : {std::pair{"ENABLE_CHIRP", "false"},
                                      {"ENABLE_CHIRP_DELAYED", "false"},
                                      {"NO_JOB_NETWORKING", "true"}}) {
    if (!knob_lists(name, "STARTER", harmful)) continue;
    found.push_back({Verdict::failure,
                     concat(name, " is ", harmful, ", so no figure reaches a job's ad; unset it"),
                     concat("condor_config_val -verbose ", name)});
  }
  if (!knob_lists("STARTD_CRON_JOBLIST", "STARTD", "cputally")) {
    found.push_back(
        {Verdict::warning, "the startd does not run cputally's sensor", kSetUpHtcondor});
  }
}

}  // namespace

std::vector<Finding> check_host(const admin::Context& context) {
  if (!admin::find_program("condor_config_val")) return {};
  const auto site = Site::find();
  if (!site) return {{Verdict::failure, site.error().message}};
  std::vector<Finding> found{check_release()};
  if (!knob_lists("CHIRP_DELAYED_UPDATE_PREFIX", "SHADOW", "cputally") ||
      !knob_lists("CHIRP_DELAYED_UPDATE_PREFIX", "STARTER", "cputally")) {
    found.push_back({Verdict::failure, "CHIRP_DELAYED_UPDATE_PREFIX shuts out CpuTally attributes",
                     kSetUpHtcondor});
  }
  if (knob_lists("DAEMON_LIST", "MASTER", "startd")) check_execute_host(context, *site, found);
  return found;
}

}  // namespace cputally::htcondor
