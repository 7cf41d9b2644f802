#include "plugin/htcondor/admin/lines.h"

#include "plugin/htcondor/names.h"

namespace cputally::htcondor {
namespace {

std::string lines_for_every_host(const Wiring& wiring) {
  return concat(
      "CHIRP_DELAYED_UPDATE_PREFIX = $(CHIRP_DELAYED_UPDATE_PREFIX), CpuTally*",
      wiring.overwrites_remote_cpu ? ", RemoteUserCpu, RemoteSysCpu\n" : "\n",
      "# Holds a job whose program cannot be run, as HTCondor does where there is no wrapper.\n"
      "SYSTEM_PERIODIC_HOLD_NAMES = $(SYSTEM_PERIODIC_HOLD_NAMES) CpuTally\n"
      "SYSTEM_PERIODIC_HOLD_CpuTally = (JobStatus == 2 && ",
      kFailedStartDate,
      " == JobCurrentStartDate) =?= true\nSYSTEM_PERIODIC_HOLD_CpuTally_REASON = ", kNote, '\n');
}

// Our program starts the one that the site had at setup, so it gives way to any other.
std::string while_unchanged(std::string_view knob, std::string_view value, std::string_view lines) {
  return concat("  CPUTALLY_FITS = \"$(", knob, ")\" =?= \"", value,
                "\"\n  if $INT(CPUTALLY_FITS)\n", lines, "  endif\n");
}

std::string starter_lines(const Wiring& wiring) {
  if (!wiring.site_starter) return "";
  const auto use = [&](const char* file) {
    return concat("      STARTER = ", wiring.stub_folder, '/', file, '\n');
  };
  return "  # Only where HTCondor makes no cgroups for its jobs.\n" +
         while_unchanged(
             "STARTER", *wiring.site_starter,
             concat("    if ! defined BASE_CGROUP\n", use(kStarterFile),
                    wiring.host_suits_its_cgroups ? "" : "    else\n" + use(kStarterUnlessV2File),
                    "    endif\n"));
}

}  // namespace

std::string configuration_lines(const Wiring& wiring) {
  return concat(
      lines_for_every_host(wiring), "include ifexist : ", wiring.installed.data_dir,
      "/htcondor.conf\nif defined CPUTALLY_IS_INSTALLED\n",
      while_unchanged("USER_JOB_WRAPPER", wiring.site_wrapper,
                      concat("    USER_JOB_WRAPPER = ", wiring.stub_folder, '/', kStubFile, '\n')),
      starter_lines(wiring),
      "  STARTD_CRON_JOBLIST = $(STARTD_CRON_JOBLIST) CPUTALLY\n"
      "  STARTD_CRON_CPUTALLY_EXECUTABLE = ",
      wiring.installed.command,
      "\n"
      "  STARTD_CRON_CPUTALLY_ARGS = sensor htcondor\n"
      "  STARTD_CRON_CPUTALLY_MODE = WaitForExit\n"
      "  STARTD_CRON_CPUTALLY_PERIOD = 30s\n"
      "  STARTD_CRON_CPUTALLY_JOB_LOAD = 0\n"
      "endif\n");
}

}  // namespace cputally::htcondor
