#include "plugin/slurm/step/identity.h"

#include <slurm/slurm.h>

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

}  // namespace cputally::slurm
