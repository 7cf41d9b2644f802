/* Reading a ticket, for the helper and its callers. */
#ifndef CPUTALLY_JOIN_PASS_H
#define CPUTALLY_JOIN_PASS_H

#include <limits.h>
#include <stdbool.h>

struct join_pass {
  const char* controller;
  const char* directory;
  const char* origin;
  const char* cgroup;
  char text[3 * PATH_MAX];
};

/* The path of `file` in the job's folder. False if a name would lead out of it. */
bool join_path(char path[PATH_MAX], const char* scheduler, const char* job, const char* file);

/* False unless root wrote a ticket for this job that names our real user. */
bool join_read_pass(struct join_pass* pass, const char* scheduler, const char* job);

/* Whether this process is in `cgroup` of the ticket's hierarchy. */
bool join_is_in(const struct join_pass* pass, const char* cgroup);

/* Leaves the mark JOIN_ENTERED or JOIN_MISSED. */
void join_mark(const char* scheduler, const char* job, const char* mark);

#endif
