#include <unistd.h>

#include "plugin/htcondor/names.h"
#include "plugin/htcondor/stub/roles.h"
#include "plugin/htcondor/stub/tally_process.h"

namespace cputally::htcondor {
namespace {

// Nothing if the startd only asks what the starter can do. It names the slot after -slot-name, or
// else after -a, or not at all if the machine has only one.
std::optional<std::string> slot_in(char** argv) {
  std::string slot = "slot1";
  for (char** word = argv + 1; *word != nullptr; ++word) {
    const std::string_view option = *word;
    if (option == "-classad") return std::nullopt;
    if ((option == "-a" || option == "-slot-name") && word[1] != nullptr) slot = word[1];
  }
  return slot;
}

}  // namespace

void wrap_starter(const std::string& folder, bool unless_v2, char** argv) {
  const auto slot = slot_in(argv);
  // HTCondor's own test for v2.
  if (slot && !(unless_v2 && ::access("/sys/fs/cgroup/cgroup.procs", F_OK) == 0)) {
    // Without the cgroup, the job's note will say that its figure is a lower bound.
    auto tally = TallyProcess::start({folder + kTallyFile, kSlotRole, *slot});
    if (tally) tally->finish(after(std::chrono::milliseconds(300)));
  }
  const std::string starter = link_target(folder + kSiteStarterFile).value_or("");
  ::execv(starter.c_str(), argv);
  write_all(STDERR_FILENO,
            fail_errno("cannot run ", folder, kSiteStarterFile).value().message + '\n', "");
  ::_exit(1);
}

}  // namespace cputally::htcondor
