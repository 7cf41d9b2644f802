#include "plugin/join/client.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "plugin/join/pass.h"
#include "plugin/join/protocol.h"

static bool await_child(const sigset_t* signals, pid_t child, int* status, long nanoseconds) {
  const struct timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
  while (waitpid(child, status, WNOHANG) != child) {
    if (sigtimedwait(signals, NULL, &limit) < 0 && errno != EINTR) return false;
  }
  return true;
}

/* Once the job's own process is the helper, a fault of the helper's is the job's. A child goes
 * first. */
static bool helper_works(const char* helper, const char* scheduler, const char* job) {
  const struct sigaction by_default = {.sa_handler = SIG_DFL};
  struct sigaction old_action;
  sigset_t child_signal, old_mask;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_signal, &old_mask);
  sigaction(SIGCHLD, &by_default, &old_action);

  int status = -1;
  const pid_t child = fork();
  if (child == 0) {
    const struct rlimit none = {0, 0};
    setrlimit(RLIMIT_CORE, &none);
    for (int fd = 0; fd < 3; fd++) close(fd);
    char* const empty[] = {NULL};
    execle(helper, helper, scheduler, job, (char*)NULL, empty);
    _exit(1);
  }
  if (child > 0 && !await_child(&child_signal, child, &status, 1500000000)) {
    kill(child, SIGKILL);
    await_child(&child_signal, child, &status, 200000000);
    status = -1;
  }

  /* This also discards the signal if it is still pending. */
  sigaction(SIGCHLD, &by_default, NULL);
  sigaction(SIGCHLD, &old_action, NULL);
  sigprocmask(SIG_SETMASK, &old_mask, NULL);
  return status == 0;
}

static size_t count(char* const list[]) {
  size_t length = 0;
  while (list[length] != NULL) length++;
  return length;
}

/* One block, to be given to free(). */
static char** disguised_environment(void) {
  const size_t variables = count(environ);
  size_t size = (variables + 1) * sizeof(char*);
  for (size_t i = 0; i < variables; i++) size += strlen(environ[i]) + 2;
  char** list = calloc(1, size);
  if (list == NULL) return NULL;
  char* text = (char*)(list + variables + 1);
  for (size_t i = 0; i < variables; i++) {
    list[i] = text;
    *text = JOIN_DISGUISE;
    text = stpcpy(text + 1, environ[i]) + 1;
  }
  return list;
}

void cputally_join_exec(const char* helper, const char* scheduler, const char* job,
                        const char* program, char* const argv[], int failure_status) {
  static struct join_pass pass;
  if (!join_read_pass(&pass, scheduler, job)) return;
  join_mark(scheduler, job, JOIN_ENTERED);
  if (join_is_in(&pass, pass.cgroup)) return;

  struct rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  unsigned long long closed = 0;
  for (int fd = 0; fd < 3; fd++) {
    if (fcntl(fd, F_GETFD) < 0) closed |= 1U << fd;
  }
  const unsigned long long numbers[] = {stack.rlim_cur, (unsigned)personality(0xffffffff), closed,
                                        (unsigned)failure_status};
  char texts[sizeof numbers / sizeof *numbers][24];

  const char** arguments = calloc(JOIN_ARG_ARGV + count(argv) + 1, sizeof *arguments);
  char** environment = disguised_environment();
  if (arguments != NULL && environment != NULL && helper_works(helper, scheduler, job)) {
    arguments[0] = helper;
    arguments[JOIN_ARG_SCHEDULER] = scheduler;
    arguments[JOIN_ARG_JOB] = job;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
      snprintf(texts[i], sizeof texts[i], "%llu", numbers[i]);
      arguments[JOIN_ARG_STACK + i] = texts[i];
    }
    arguments[JOIN_ARG_PROGRAM] = program;
    memcpy(arguments + JOIN_ARG_ARGV, argv, count(argv) * sizeof *argv);
    execve(helper, (char* const*)arguments, environment);
  }
  free(arguments);
  free(environment);
  join_mark(scheduler, job, JOIN_MISSED);
}
