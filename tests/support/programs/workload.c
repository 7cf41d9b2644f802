/* Burns a known amount of CPU in the ways that schedulers lose track of. Every process appends its
 * own getrusage to a ledger, which is therefore the truth, and owes nothing to cgroups. */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { kThreads = 4, kShortChildren = 30, kUnwaitedChildren = 3, kLongestWaitSeconds = 900 };

struct load {
  double user;
  double system;
};

static const char* ledger_path;
static int ledger;
static double born;

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A process's latest line counts. The time of birth tells apart processes that had the same pid. */
static void record(void) {
  struct rusage self;
  getrusage(RUSAGE_SELF, &self);
  dprintf(ledger, "%d@%.6f %ld.%06ld %ld.%06ld\n", getpid(), born, self.ru_utime.tv_sec,
          self.ru_utime.tv_usec, self.ru_stime.tv_sec, self.ru_stime.tv_usec);
}

static void work_in_user_mode(void) {
  for (volatile int i = 0; i < 200000; i = i + 1) {
  }
}

static void work_in_kernel(void) {
  char bytes[1 << 17];
  /* From glibc 2.41, getrandom() stays in user mode. */
  if (syscall(SYS_getrandom, bytes, sizeof bytes, 0) < 0) err(1, "getrandom");
}

/* Records as it goes, so that a process that is killed loses 10 ms at most. Between times it reads
 * only the wall clock: asking for CPU time invites preemption between ticks, which blurs the split.
 */
static void repeat(void (*work)(void), double seconds) {
  const double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
  for (double left = seconds; left > 0; left = end - seconds_on(CLOCK_THREAD_CPUTIME_ID)) {
    const double pause = seconds_on(CLOCK_MONOTONIC) + (left < 0.01 ? left : 0.01);
    while (seconds_on(CLOCK_MONOTONIC) < pause) work();
    record();
  }
}

static void burn(struct load load) {
  repeat(work_in_user_mode, load.user);
  repeat(work_in_kernel, load.system);
  record();
}

static struct load share(struct load load, int among) {
  return (struct load){load.user / among, load.system / among};
}

static const char* beside_ledger(const char* suffix) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%s.%s", ledger_path, suffix);
  return path;
}

static int open_to_append(const char* path) {
  const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) err(1, "%s", path);
  return file;
}

static void announce_ready(void) {
  dprintf(open_to_append(beside_ledger("ready")), "%d\n", getpid());
  record();
}

static int is_new_child(void) {
  const pid_t pid = fork();
  if (pid < 0) err(1, "fork");
  if (pid == 0) born = seconds_on(CLOCK_MONOTONIC);
  return pid == 0;
}

static void burn_in_child(struct load load) {
  if (!is_new_child()) return;
  burn(load);
  _exit(0);
}

static void* burn_in_thread(void* load) {
  burn(*(struct load*)load);
  return NULL;
}

static void threads(struct load load) {
  pthread_t started[kThreads];
  struct load each = share(load, kThreads);
  for (int i = 0; i < kThreads; ++i) {
    if (pthread_create(&started[i], NULL, burn_in_thread, &each) != 0) errx(1, "no thread");
  }
  for (int i = 0; i < kThreads; ++i) pthread_join(started[i], NULL);
}

/* Most are all user or all system: a phase shorter than a tick has no split to measure. */
static void children(struct load load) {
  const double each = (load.user + load.system) / kShortChildren;
  for (int i = 0; i < kShortChildren; ++i) {
    const double user = load.user < each ? load.user : each;
    load.user -= user;
    burn_in_child((struct load){user, each - user});
    wait(NULL);
  }
}

static void unwaited(struct load load) {
  signal(SIGCHLD, SIG_IGN);
  for (int i = 0; i < kUnwaitedChildren; ++i) burn_in_child(share(load, kUnwaitedChildren));
  wait(NULL); /* Returns once all have gone, having collected none. */
}

static void stay(struct load load) {
  burn(load);
  announce_ready();
  sleep(kLongestWaitSeconds);
}

/* Returns when a process that this one will never wait for has burned the load. */
static void burn_elsewhere(struct load load, int detach) {
  int done[2];
  char byte;
  if (pipe(done) != 0) err(1, "pipe");
  if (is_new_child()) {
    for (int stream = 0; stream < 3; ++stream) dup2(open("/dev/null", O_RDWR), stream);
    if (detach) setsid();
    if (detach && !is_new_child()) {
      record();
      _exit(0);
    }
    burn(load);
    close(done[1]);
    if (!detach) stay((struct load){0, 0});
    _exit(0);
  }
  close(done[1]);
  if (read(done[0], &byte, 1) < 0) err(1, "read");
}

static void detached(struct load load) { burn_elsewhere(load, 1); }

static void leftover(struct load load) { burn_elsewhere(load, 0); }

static void spin(struct load load) {
  burn(load);
  announce_ready();
  burn((struct load){60, 0});
}

static void halves(struct load load) {
  burn(share(load, 2));
  announce_ready();
  for (int polls = 0; access(beside_ledger("go"), F_OK) != 0; ++polls) {
    if (polls == kLongestWaitSeconds * 10) errx(1, "%s never came", beside_ledger("go"));
    usleep(100000);
  }
  burn(share(load, 2));
}

static const struct {
  const char* name;
  void (*run)(struct load);
  const char* description;
} kKinds[] = {
    {"plain", burn, "in one process"},
    {"threads", threads, "in four threads"},
    {"children", children, "in thirty short children, each waited for"},
    {"unwaited", unwaited, "in children of a parent that ignores SIGCHLD"},
    {"daemon", detached, "in a detached daemon, which ends before the command does"},
    {"leftover", leftover, "in a child that is still there when the command ends"},
    {"stay", stay, "then adds a line to LEDGER.ready, and sleeps until killed"},
    {"spin", spin, "then adds a line to LEDGER.ready, and burns on until killed"},
    {"halves", halves, "half, adds a line to LEDGER.ready, awaits LEDGER.go, the rest"},
};
enum { kKindCount = sizeof kKinds / sizeof kKinds[0] };

int main(int argc, char** argv) {
  for (int i = 0; argc == 5 && i < kKindCount; ++i) {
    if (strcmp(argv[2], kKinds[i].name) != 0) continue;
    born = seconds_on(CLOCK_MONOTONIC);
    ledger_path = argv[1];
    ledger = open_to_append(ledger_path);
    kKinds[i].run((struct load){strtod(argv[3], NULL), strtod(argv[4], NULL)});
    record();
    return 0;
  }
  fputs("Usage: cputally-workload LEDGER KIND USER_SECONDS SYSTEM_SECONDS\n\nKIND burns\n", stderr);
  for (int i = 0; i < kKindCount; ++i) {
    fprintf(stderr, "  %-9s %s\n", kKinds[i].name, kKinds[i].description);
  }
  return 2;
}
