/* A SPANK module, listed before ours, that causes faults from inside slurmstepd. */
#include <slurm/spank.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

SPANK_PLUGIN(meddler, 1)

/* Only slurmstepd needs to have them. */
__attribute__((weak)) void* jobacctinfo_create(void* task);
__attribute__((weak)) int jobacctinfo_setinfo(void* record, int what, void* data,
                                              uint16_t protocol);

static struct rlimit descriptors;

static size_t size_of_block(void* block) {
  size_t header[2] = {0, 0};
  const struct iovec local = {header, sizeof header};
  const struct iovec remote = {(char*)block - sizeof header, sizeof header};
  process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
  return header[0] == 0x42 ? header[1] : 0;
}

/* Gives the step's record a microsecond, so that it is no longer like a fresh one. */
static void alter_record(spank_t spank) {
  void** step = ((void***)spank)[3];
  const size_t record_size = size_of_block(jobacctinfo_create(NULL));
  struct rusage microsecond = {.ru_utime = {0, 1}};
  for (size_t i = 0; i < size_of_block(step) / sizeof *step; ++i) {
    if (size_of_block(step[i]) == record_size && *((uint64_t*)step[i] + 1) == 0) {
      jobacctinfo_setinfo(step[i], 2, &microsecond, 0);
    }
  }
}

static int is_asked(const char* fault, int argc, char** argv) {
  return spank_context() == S_CTX_REMOTE && argc == 1 && strcmp(argv[0], fault) == 0;
}

int slurm_spank_init(spank_t spank, int argc, char** argv) {
  if (is_asked("alter-record", argc, argv)) alter_record(spank);
  return 0;
}

/* From here until the task exits, slurmstepd can open nothing. */
int slurm_spank_task_post_fork(spank_t spank, int argc, char** argv) {
  (void)spank;
  if (!is_asked("exhaust-descriptors", argc, argv)) return 0;
  getrlimit(RLIMIT_NOFILE, &descriptors);
  return setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)dup(0), descriptors.rlim_max});
}

int slurm_spank_task_exit(spank_t spank, int argc, char** argv) {
  (void)spank;
  return is_asked("exhaust-descriptors", argc, argv) ? setrlimit(RLIMIT_NOFILE, &descriptors) : 0;
}
