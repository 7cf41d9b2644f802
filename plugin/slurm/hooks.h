/* What the SPANK module asks of the part that only slurmstepd loads. */
#pragma once

#include <slurm/spank.h>

#ifdef __cplusplus
extern "C" {
#endif

enum step_event { STEP_BEGINS, TASK_IS_FORKED, TASK_HAS_EXITED, STEP_ENDS };

__attribute__((visibility("default"))) void cputally_on_step_event(spank_t spank,
                                                                   enum step_event event);

#ifdef __cplusplus
}
#endif
