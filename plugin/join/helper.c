/* cputally-join, the one setuid program: it moves its own process into a job of the calling user,
 * gives up root for good, and becomes the user's program. protocol.h has its arguments. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugin/join/pass.h"
#include "plugin/join/protocol.h"

static struct join_pass pass;
static int procs = -1;

static int open_procs(const char* directory, const char* beneath) {
  char path[PATH_MAX];
  if ((size_t)snprintf(path, sizeof path, "%s%s/cgroup.procs", directory, beneath) < sizeof path) {
    procs = open(path, O_WRONLY | O_CLOEXEC);
  }
  return 0;
}

/* A pure v1 host has no cgroup2 mount. This runs in a mount namespace that ends with it. */
static int open_procs_privately(void* unused) {
  (void)unused;
  return mount(NULL, "/proc", NULL, MS_PRIVATE, NULL) ||
         mount("cgroup2", "/proc", "cgroup2", MS_NOSUID | MS_NODEV | MS_NOEXEC, "") ||
         open_procs("/proc", pass.cgroup);
}

static uint64_t microseconds(struct timeval time) {
  return time.tv_sec * 1000000ULL + time.tv_usec;
}

/* Without a lock, which the caller could stop us holding. */
static void bring(const char* scheduler, const char* job, const struct rusage* used) {
  char path[PATH_MAX];
  if (!join_path(path, scheduler, job, JOIN_BROUGHT)) return;
  const int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (fd < 0) return;
  struct join_brought* sum = MAP_FAILED;
  if (lseek(fd, 0, SEEK_END) == sizeof *sum) {
    sum = mmap(NULL, sizeof *sum, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  }
  close(fd);
  if (sum == MAP_FAILED) return;
  __atomic_fetch_add(&sum->user_usec, microseconds(used->ru_utime), __ATOMIC_RELAXED);
  __atomic_fetch_add(&sum->system_usec, microseconds(used->ru_stime), __ATOMIC_RELAXED);
  munmap(sum, sizeof *sum);
}

/* All that is done as root. Only a process that is where the daemon starts its tasks is moved, and
 * only downwards, so nobody leaves a limit behind or carries work from one job to another. */
static bool join(const char* scheduler, const char* job) {
  if (!join_read_pass(&pass, scheduler, job) || !join_is_in(&pass, pass.origin)) return false;
  if (pass.directory[0] != '\0') {
    open_procs(pass.directory, "");
  } else {
    static char stack[1 << 16] __attribute__((aligned(16)));
    const pid_t child = clone(open_procs_privately, stack + sizeof stack,
                              CLONE_VM | CLONE_VFORK | CLONE_FILES | CLONE_NEWNS, NULL);
    if (child > 0) waitpid(child, NULL, __WCLONE);
  }
  if (procs < 0) return false;
  struct rusage used;
  getrusage(RUSAGE_SELF, &used);
  const bool moved = write(procs, "0", 1) == 1;
  close(procs);
  if (moved) bring(scheduler, job, &used);
  return moved;
}

static unsigned long long number(const char* text) { return strtoull(text, NULL, 10); }

static void undo_setuid_exec(char** argv) {
  struct rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = number(argv[JOIN_ARG_STACK]);
  setrlimit(RLIMIT_STACK, &stack);
  personality(number(argv[JOIN_ARG_PERSONALITY]));
  for (int fd = 0; fd < 3; fd++) {
    if (number(argv[JOIN_ARG_CLOSED]) >> fd & 1) close(fd);
  }
  for (char** variable = environ; *variable != NULL; variable++) {
    if (**variable == JOIN_DISGUISE) ++*variable;
  }
}

int main(int argc, char** argv) {
  const bool trial = argc == JOIN_ARG_JOB + 1;
  const bool usable = trial || argc > JOIN_ARG_ARGV;
  const bool joined = usable && join(argv[JOIN_ARG_SCHEDULER], argv[JOIN_ARG_JOB]);
  const uid_t user = getuid();
  if (setresuid(user, user, user) != 0) return 1;

  if (!usable) {
    fputs("cputally-join is for cputally's job starters. See cputally setup --help.\n", stderr);
    return 2;
  }
  if (trial) return joined ? 0 : 1;
  if (!joined) join_mark(argv[JOIN_ARG_SCHEDULER], argv[JOIN_ARG_JOB], JOIN_MISSED);
  undo_setuid_exec(argv);
  execvp(argv[JOIN_ARG_PROGRAM], argv + JOIN_ARG_ARGV);
  fprintf(stderr, "%s: %s\n", argv[JOIN_ARG_PROGRAM], strerror(errno));
  return (int)number(argv[JOIN_ARG_FAILURE]);
}
