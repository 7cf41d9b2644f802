/* What the SPANK module asks of the part that only slurmstepd loads. */
#pragma once

#include <slurm/spank.h>

#ifdef __cplusplus
extern "C" {
#endif

/* TASK_BEGINS comes in the task's own process, the others in slurmstepd. */
enum step_event { STEP_BEGINS, TASK_BEGINS, TASK_IS_FORKED, TASK_HAS_EXITED, STEP_ENDS };

__attribute__((visibility("default"))) void cputally_on_step_event(spank_t spank,
                                                                   enum step_event event);

#ifdef __cplusplus
}
#endif
