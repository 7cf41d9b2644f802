/* The least that a scheduler does for one job, over the C ABI: start it, poll it, end it. Prints
 * the final figure, the last polled one and wait4's as one JSON object. */
#include <cputally.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kPollMicroseconds = 100000 };

static void require(int status) {
  if (status != CPUTALLY_OK) errx(1, "%s", cputally_last_error());
}

static void log_line(void* context, int level, const char* line) {
  (void)context;
  warnx("log level %d: %s", level, line);
}

static pid_t start_held(char** command) {
  const pid_t child = fork();
  if (child == 0) {
    kill(getpid(), SIGSTOP);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(command[0], command);
    err(127, "%s", command[0]);
  }
  if (child < 0 || waitpid(child, NULL, WUNTRACED) != child) err(1, "fork");
  return child;
}

static void print_usage(const char* name, cputally_usage usage) {
  printf("\"%s\": [%.3f, %.3f], ", name, (double)usage.user_ns / 1e9,
         (double)usage.system_ns / 1e9);
}

static double seconds(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char** argv) {
  if (argc < 4) errx(2, "usage: cputally-shepherd JOB USER COMMAND...");
  const cputally_options options = {.size = sizeof options, .log = log_line};
  const cputally_job_info info = {.size = sizeof info,
                                  .scheduler = "toy",
                                  .id = argv[1],
                                  .user = argv[2],
                                  .keeper_pid = getpid()};
  cputally_node* node = NULL;
  cputally_job* job = NULL;
  require(cputally_open(&options, &node));
  require(cputally_job_open(node, &info, &job));
  const pid_t child = start_held(argv + 3);
  require(cputally_job_attach(job, child));
  kill(child, SIGCONT);

  cputally_usage polled = {.size = sizeof polled};
  cputally_usage last = polled;
  struct rusage waited;
  int status = 0;
  while (wait4(child, &status, WNOHANG, &waited) == 0) {
    usleep(kPollMicroseconds);
    require(cputally_job_sample(job, &polled));
  }
  require(cputally_job_end(job, NULL, &last));
  cputally_job_close(job);
  cputally_close(node);

  printf("{\"is_final\": %s, ", last.quality == CPUTALLY_FINAL ? "true" : "false");
  print_usage("final", last);
  print_usage("polled", polled);
  printf("\"waited\": [%.3f, %.3f], \"signal\": %d}\n", seconds(waited.ru_utime),
         seconds(waited.ru_stime), WIFSIGNALED(status) ? WTERMSIG(status) : 0);
  return 0;
}
