/* The SPANK module. Every Slurm command that starts a job loads it, so it only routes events, and
 * loads the rest in slurmstepd alone. No hook ever reports a failure: the job goes on. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#pragma GCC visibility push(default)
#include "plugin/slurm/hooks.h"

SPANK_PLUGIN(cputally, 1)

/* For doctor, which cannot load a module that needs Slurm's symbols, and looks for this text. */
#define SPELLED(number) #number
#define RELEASE_MARK(number) "built for Slurm " SPELLED(number)
const char cputally_release_mark[] = RELEASE_MARK(SLURM_VERSION_NUMBER);

static void (*on_step_event)(spank_t, enum step_event);

static void load_step_part(void) {
  Dl_info self;
  char path[PATH_MAX];
  if (dladdr(&on_step_event, &self) == 0) return;
  const char* slash = strrchr(self.dli_fname, '/');
  const int folder_length = slash != NULL ? (int)(slash - self.dli_fname) : 0;
  snprintf(path, sizeof path, "%.*s/slurm_step.so", folder_length, self.dli_fname);
  /* Our own libraries still bind at once. The C++ runtime need not resolve what we never call. */
  void* part = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (part != NULL) *(void**)&on_step_event = dlsym(part, "cputally_on_step_event");
  if (on_step_event == NULL) {
    slurm_error("cputally: %s; Slurm's own figures stand. Reinstall cputally on this node",
                dlerror());
  }
}

static int route(spank_t spank, enum step_event event) {
  if (event == STEP_BEGINS && spank_context() == S_CTX_REMOTE) load_step_part();
  if (on_step_event != NULL) on_step_event(spank, event);
  return ESPANK_SUCCESS;
}

#define HOOK(name, event)                          \
  int name(spank_t spank, int argc, char** argv) { \
    (void)argc, (void)argv;                        \
    return route(spank, event);                    \
  }

HOOK(slurm_spank_init, STEP_BEGINS)
HOOK(slurm_spank_task_init_privileged, TASK_BEGINS)
HOOK(slurm_spank_task_post_fork, TASK_IS_FORKED)
HOOK(slurm_spank_task_exit, TASK_HAS_EXITED)
HOOK(slurm_spank_exit, STEP_ENDS)
