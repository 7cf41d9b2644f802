// pbs_mom calls the plug-in for every job, then reaps whatever has exited by then, and never calls
// again for a job whose shell it has reaped. A shell that exits in between would leave its job with
// no final figure, as many do when jobs end together. So the plug-in stands in for waitpid(), and
// keeps such a shell from pbs_mom for one round. No child is ever kept twice.
#pragma once

#include <sys/types.h>

namespace cputally::torque {

// Says whether the job of this child of pbs_mom's still needs its last reading.
void hold_shell(pid_t shell, bool needs_reading);

}  // namespace cputally::torque
