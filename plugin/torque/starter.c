/* Torque's $job_starter. It runs as the job's owner in place of the job's shell and of every TM
 * task, enters the job's cgroup, and becomes what pbs_mom would have started.
 *
 * pbs_mom fails every job once its starter is gone, so setup copies this out of the installation,
 * and it works with nothing else of ours there. Its settings are in a file beside it. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugin/join/client.h"

enum { EXEC_FAILED = 254 }; /* as pbs_mom has it */

static char settings[4 * PATH_MAX];

static void read_settings(const char* self) {
  char path[PATH_MAX];
  const char* name = strrchr(self, '/');
  snprintf(path, sizeof path, "%.*s/settings", name != NULL ? (int)(name - self) : 0, self);
  const int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  const ssize_t length = read(fd, settings, sizeof settings - 2);
  close(fd);
  for (ssize_t i = 0; i < length; i++) {
    if (settings[i] == '\n') settings[i] = '\0';
  }
}

/* What follows `name` on its line, or NULL. */
static char* setting(const char* name) {
  for (char* line = settings; *line != '\0'; line += strlen(line) + 1) {
    if (strncmp(line, name, strlen(name)) == 0) return line + strlen(name);
  }
  return NULL;
}

static bool variable_is(const char* name, const char* value) {
  const char* text = getenv(name);
  return text != NULL && strcmp(text, value) == 0;
}

/* pbs_mom passes a shell and a TM task alike, and whoever spawns a task sets its environment. But
 * a task reads /dev/null or a socket, while the shell reads a pipe, the script or a terminal,
 * unless Torque was built to name the script as an argument. */
static bool is_job_shell(const char* last_argument) {
  struct stat input;
  if (fstat(0, &input) == 0 && (S_ISFIFO(input.st_mode) || S_ISREG(input.st_mode) || isatty(0))) {
    return true;
  }
  const char* suffix = strrchr(last_argument, '.');
  return setting("script-is-argument") && variable_is("PBS_TASKNUM", "1") && suffix != NULL &&
         strcmp(suffix, ".SC") == 0;
}

/* The argv[0] that pbs_mom drops when it calls a starter: "-bash" makes a login shell. */
static char* shell_name(char* path) {
  static char name[NAME_MAX + 2];
  const char* slash = strrchr(path, '/');
  const bool plain =
      setting(variable_is("PBS_ENVIRONMENT", "PBS_INTERACTIVE") ? "no-login-interactive"
                                                                : "no-login-batch");
  snprintf(name, sizeof name, "%s%s", plain ? "" : "-", slash != NULL ? slash + 1 : path);
  return name;
}

int main(int argc, char** argv) {
  if (argc < 2) {
    fputs("This is cputally's $job_starter for pbs_mom. See cputally setup --help.\n", stderr);
    return 2;
  }
  read_settings(argv[0]);
  char* program = setting("site-starter=");
  if (program != NULL) {
    argv[0] = program;
  } else {
    const bool is_shell = is_job_shell(argv[argc - 1]);
    program = *++argv;
    if (is_shell) argv[0] = shell_name(program);
  }

  const char* helper = setting("join=");
  const char* job = getenv("PBS_JOBID");
  if (helper != NULL && job != NULL) {
    cputally_join_exec(helper, "torque", job, program, argv, EXEC_FAILED);
  }
  execvp(program, argv);
  fprintf(stderr, "PBS: %s: %s\n", program, strerror(errno));
  return EXEC_FAILED;
}
