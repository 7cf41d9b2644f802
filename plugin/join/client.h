/* Entering a job from an unprivileged, single-threaded starter. */
#ifndef CPUTALLY_JOIN_CLIENT_H
#define CPUTALLY_JOIN_CLIENT_H

#ifdef __cplusplus
extern "C" {
#endif

/* Like execvp(program, argv), but inside the job, by way of the setuid program at `helper`. If
 * `program` cannot be run, the process says so and exits with `failure_status`.
 *
 * Returns, with the process as it was, if that is needless (it is in the job already, or the job
 * has no ticket) or impossible (the helper is missing, crashes, hangs or refuses, and the job is
 * marked as having missed a task). The caller then runs the program itself. */
void cputally_join_exec(const char* helper, const char* scheduler, const char* job,
                        const char* program, char* const argv[], int failure_status);

#ifdef __cplusplus
}
#endif

#endif
