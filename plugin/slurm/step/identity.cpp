#include "plugin/slurm/step/identity.h"

#include <grp.h>
#include <pwd.h>
#include <slurm/slurm.h>

#include <vector>

#include "plugin/slurm/step/worker.h"

namespace cputally::slurm {
namespace {

std::string step_name(uint32_t step) {
  switch (step) {
    case SLURM_BATCH_SCRIPT:
      return "batch";
    case SLURM_EXTERN_CONT:
      return "extern";
    case SLURM_INTERACTIVE_STEP:
      return "interactive";
    default:
      return concat(step);
  }
}

template <class Entry, class LookUp>
void replace_by_name(std::string& id, LookUp look_up, char* Entry::*name) {
  Entry entry{};
  Entry* found = nullptr;
  std::vector<char> buffer(1 << 14);
  look_up(parse_number<id_t>(id).value_or(-1), &entry, buffer.data(), buffer.size(), &found);
  if (found != nullptr) id = entry.*name;
}

}  // namespace

Result<Identity> identify(spank_t spank) {
  uint32_t job = 0;
  uint32_t step = 0;
  uint32_t tasks = 0;
  uint16_t cpus = 0;
  uid_t user = 0;
  gid_t group = 0;
  const auto get = [&](spank_item_t item, auto& value) {
    return spank_get_item(spank, item, &value) == ESPANK_SUCCESS;
  };
  if (!get(S_JOB_ID, job) || !get(S_JOB_STEPID, step) || !get(S_JOB_UID, user) ||
      !get(S_JOB_GID, group) || !get(S_JOB_NCPUS, cpus) || !get(S_JOB_LOCAL_TASK_COUNT, tasks)) {
    return fail("Slurm does not say which step this is");
  }
  return Identity{concat(job), step_name(step), concat(user), concat(group), cpus, tasks};
}

Identity with_names(const Identity& identity) {
  const auto named = std::make_shared<Identity>(identity);
  const auto look_up = [named] {
    replace_by_name(named->user, ::getpwuid_r, &passwd::pw_name);
    replace_by_name(named->group, ::getgrgid_r, &group::gr_name);
  };
  return Worker().run(look_up, std::chrono::milliseconds(250)) ? *named : identity;
}

}  // namespace cputally::slurm
