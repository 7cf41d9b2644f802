/* What the helper, its callers and the issuer of tickets agree on.
 *
 * A job's folder, JOIN_TICKETS/SCHEDULER/JOB, belongs to root and holds:
 *   ticket   five lines: the owner's uid; "cpuacct" for v1, or nothing; the directory of the job's
 *            cgroup (none if the host does not mount it); and, as /proc/PID/cgroup names them, the
 *            cgroup that the daemon starts tasks in and the job's
 *   brought  struct join_brought, for root alone
 *   entered  marks, which the owner sets by giving them any permission. They are FIFOs, so that
 *   missed   nobody can store anything in them.
 */
#ifndef CPUTALLY_JOIN_PROTOCOL_H
#define CPUTALLY_JOIN_PROTOCOL_H

#include <stdint.h>

/* The CPU time that tasks had used when they joined, which stays with the cgroup they came from. */
struct join_brought {
  uint64_t user_usec;
  uint64_t system_usec;
};

#define JOIN_TICKETS "/run/cputally/join"
#define JOIN_TICKET "ticket"
#define JOIN_BROUGHT "brought"
#define JOIN_ENTERED "entered"
#define JOIN_MISSED "missed"

/* The C library drops LD_*, TMPDIR and more from a setuid program's environment. Each variable
 * crosses with this character before its name, which also keeps it from meaning anything to root.
 */
#define JOIN_DISGUISE '+'

/* The helper's arguments. With JOIN_ARG_JOB as the last, it joins and exits. */
enum join_argument {
  JOIN_ARG_SCHEDULER = 1,
  JOIN_ARG_JOB,
  JOIN_ARG_STACK,       /* the soft limit, which a setuid exec lowers to 8 MB */
  JOIN_ARG_PERSONALITY, /* some of whose flags it clears */
  JOIN_ARG_CLOSED,      /* a bit for each closed standard descriptor, which it opens */
  JOIN_ARG_FAILURE,     /* the exit status if the program cannot be run */
  JOIN_ARG_PROGRAM,
  JOIN_ARG_ARGV
};

#endif
