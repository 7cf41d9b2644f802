/* cputally: a batch job's exact user and system CPU time, from the kernel's cgroup counters.
 *
 * A scheduler opens the node, opens each job, attaches the job's processes before they exec, may
 * sample, and at the job's end asks for the final figure. Handles may be used from any thread.
 * No call exits, installs a signal handler, writes to a standard stream or raises SIGCHLD.
 *
 * Every struct starts with its own size: zero it, set `size` to its sizeof, and fill in what you
 * know. Later releases only append members. Strings are copied; NULL means unknown.
 */
#ifndef CPUTALLY_H
#define CPUTALLY_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CPUTALLY_ABI_VERSION 1

/* What the calls return. On anything but CPUTALLY_OK, leave the scheduler's figures alone. */
#define CPUTALLY_OK 0
#define CPUTALLY_FAILED 1     /* log cputally_last_error() and let the job go on */
#define CPUTALLY_INVALID 2    /* the caller passed a bad argument */
#define CPUTALLY_BAD_CONFIG 3 /* the message names the file and line */
#define CPUTALLY_NOT_HERE 4   /* the configuration's `hosts` leaves this node out; no fault */
#define CPUTALLY_UNSEEN 5     /* no process of the job was seen on this node; no fault */

typedef struct cputally_node cputally_node;
typedef struct cputally_job cputally_job;

/* The CPUTALLY_ABI_VERSION of the library. Make no other call if it differs from yours. */
uint32_t cputally_abi_version(void);

/* One printable line about this thread's latest failed call. */
const char* cputally_last_error(void);

#define CPUTALLY_LOG_ERROR 0
#define CPUTALLY_LOG_WARNING 1
#define CPUTALLY_LOG_INFO 2
#define CPUTALLY_LOG_DEBUG 3

typedef struct cputally_options {
  uint32_t size;
  const char* config_path; /* NULL: /etc/cputally/cputally.yaml, if it exists */
  /* The scheduler's name for this node; NULL: the host name. Several daemons on one host stay
   * apart by it. */
  const char* node_name;
  /* Receives what no return value tells: a journal or state that cannot be written, a figure that
   * is only partial. Lines above the configured log_level are not sent. It must not call back. */
  void (*log)(void* context, int level, const char* line);
  void* log_context;
} cputally_options;

/* `options` may be NULL. Close a node's jobs before the node. */
int cputally_open(const cputally_options* options, cputally_node** node);
void cputally_close(cputally_node* node);

/* The keys of the configuration that an adapter acts on. */
typedef struct cputally_settings {
  uint32_t size;
  uint32_t correct_totals;
  uint32_t interval_seconds; /* 0: take no running samples */
  uint32_t slurm_unchecked_releases;
  double cpu_factor; /* 0: use the scheduler's own */
} cputally_settings;

int cputally_get_settings(const cputally_node* node, cputally_settings* settings);

/* All that is attached through this handle counts as one of cputally_ending's `tasks`. */
#define CPUTALLY_JOB_ONE_TASK 1U
/* `user` and `group` are a uid and a gid, in decimal. Their names are looked up for the journal, so
 * that no directory service delays the job's start. */
#define CPUTALLY_JOB_NUMERIC_OWNER 2U

typedef struct cputally_job_info {
  uint32_t size;
  uint32_t flags;
  const char* scheduler; /* required: lower-case letters and digits */
  const char* id;        /* required */
  const char* step;
  const char* run; /* tells reruns and reused ids apart; the same on all the job's nodes */
  const char* user;
  const char* group;
  const char* account;
  const char* queue;
  const char* name;
  uint32_t cores; /* on this node; 0: unknown */
  uint32_t nodes; /* of the whole job; 0: unknown */
  /* What shows that the job still lives: a process, a file, or both. Once those given are gone
   * without cputally_job_end, the job is swept up. With neither it stays until the next boot. */
  int32_t keeper_pid;
  const char* keeper_path;
} cputally_job_info;

/* Begins this run of the job on this node, or resumes it if another process has begun it. */
int cputally_job_open(cputally_node* node, const cputally_job_info* info, cputally_job** job);

/* Optional, for a caller that is about to fork the job's processes and will not itself move them in
 * cgroup v2: makes their cgroup, so that each child can call cputally_job_enter before it execs.
 * That is the only call that such a child may make. On some kernels it saves the 10 ms for which a
 * move by another process waits. The caller still attaches each child, and learns of faults then.
 */
void cputally_job_prepare(cputally_job* job);
void cputally_job_enter(const cputally_job* job);

/* Counts process `pid` and all that it starts from now on. If the scheduler has put it in a cgroup
 * of this job, that is read; otherwise it is moved to one beneath its present cgroup, or beneath
 * the caller's if that is a systemd login session. A job with nothing attached is looked for among
 * the node's cgroups when it is read. */
int cputally_job_attach(cputally_job* job, int32_t pid);

/* 1 if the job's figure comes from a cgroup that the scheduler made, otherwise 0. */
int cputally_job_borrowed(cputally_job* job);

#define CPUTALLY_RUNNING 0
#define CPUTALLY_FINAL 1
#define CPUTALLY_PARTIAL 2 /* a lower bound: never put it in the scheduler's record */

typedef struct cputally_usage {
  uint32_t size;
  uint32_t quality;
  uint64_t user_ns;
  uint64_t system_ns;
} cputally_usage;

/* The time used so far; neither part ever falls. Allocates nothing after the first call. */
int cputally_job_sample(cputally_job* job, cputally_usage* usage);

#define CPUTALLY_HAS_TOTAL 1U /* total_ns is known */
#define CPUTALLY_HAS_PARTS 2U /* user_ns and system_ns are known, and their sum is the total */
/* The scheduler removes its cgroup just before it ends a job, and a sample was taken just before
 * that: the sample is final. */
#define CPUTALLY_SAMPLED_LAST 4U

/* What the scheduler itself measured on this node, before any CPU factor. */
typedef struct cputally_ending {
  uint32_t size;
  uint32_t flags;
  uint64_t total_ns;
  uint64_t user_ns;
  uint64_t system_ns;
  uint64_t rounding_ns; /* how far rounding alone can lift its total above the truth */
  double cpu_factor;    /* that the adapter will apply to the record, for the journal; 0: none */
  /* How many processes the scheduler started or adopted for the job on this node; 0: unknown.
   * With fewer attached, a figure from a cgroup of ours is partial. What the job's keeper_pid has
   * attached is known to other handles once it has closed its own. */
  uint32_t tasks;
} cputally_ending;

/* The final figure, unscaled. A final total is never below the scheduler's, less its rounding.
 * `ending` may be NULL. */
int cputally_job_end(cputally_job* job, const cputally_ending* ending, cputally_usage* usage);

/* Notes for the journal that the final figure went into the scheduler's record. */
void cputally_job_recorded(cputally_job* job);

/* Frees the handle. After cputally_job_end it also removes the job's cgroups and state and writes
 * the journal line, waiting at most a second; otherwise it saves the latest sample. */
void cputally_job_close(cputally_job* job);

/* Journals as partial, and removes, the jobs whose keepers are gone. Closing an ended job does
 * this too, at most every ten seconds. */
int cputally_sweep(cputally_node* node);

#ifdef __cplusplus
}
#endif

#endif
