/* The smallest scheduler: runs one command as job 1 and prints its exact CPU time. */
#include <cputally.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const pid_t child = fork();
  if (child == 0) _exit(raise(SIGSTOP) || execvp(argv[1], argv + 1) ? 127 : 0);
  if (child < 0 || waitpid(child, NULL, WUNTRACED) < 0) return 1;

  cputally_node* node = NULL;
  cputally_job* job = NULL;
  cputally_job_info info = {.size = sizeof info, .scheduler = "tiny", .id = "1"};
  cputally_usage used = {.size = sizeof used};
  info.keeper_pid = getpid();
  int fault = cputally_open(NULL, &node) || cputally_job_open(node, &info, &job) ||
              cputally_job_attach(job, child);
  kill(child, SIGCONT); /* the job runs, whatever happened to us */
  waitpid(child, NULL, 0);

  fault = fault || cputally_job_end(job, NULL, &used) || used.quality != CPUTALLY_FINAL;
  if (fault) fprintf(stderr, "no figure: %s\n", cputally_last_error());
  if (!fault) printf("%.3f %.3f\n", (double)used.user_ns / 1e9, (double)used.system_ns / 1e9);
  cputally_job_close(job);
  cputally_close(node);
  return fault;
}
