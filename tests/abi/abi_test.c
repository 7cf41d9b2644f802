/* The ABI as a plain C program sees it. Usage: abi_test CASE */
#include <cputally.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : failed(#condition, __LINE__))

static void failed(const char* condition, int line) {
  fprintf(stderr, "line %d: %s (last error: %s)\n", line, condition, cputally_last_error());
  exit(1);
}

static void skip(const char* why) {
  printf("skipped: %s\n", why);
  exit(77);
}

static int open_with(const char* yaml, cputally_node** node) {
  char path[] = "/tmp/cputally-abi-XXXXXX";
  const int file = mkstemp(path);
  CHECK(file >= 0 && dprintf(file, "%s", yaml) >= 0 && close(file) == 0);
  const cputally_options options = {.size = sizeof options, .config_path = path};
  const int status = cputally_open(&options, node);
  unlink(path);
  return status;
}

static char home[4096];    /* our cgroup in the machine's hierarchy */
static char scratch[4200]; /* the one that the test runs in */
static int hierarchy = -1;
static pid_t owner;

static int move_to(const char* group) {
  char path[4300];
  snprintf(path, sizeof path, "%s/cgroup.procs", group);
  const int procs = openat(hierarchy, path, O_WRONLY);
  return procs >= 0 && write(procs, "0", 1) == 1 && close(procs) == 0;
}

static void remove_scratch(void) {
  char pool[4300];
  snprintf(pool, sizeof pool, "%s/cputally", scratch);
  if (getpid() != owner || !move_to(home)) return;
  unlinkat(hierarchy, pool, AT_REMOVEDIR);
  if (unlinkat(hierarchy, scratch, AT_REMOVEDIR) == 0) return;
  perror("the library left cgroups behind");
  _exit(1);
}

/* A node with a /run and a cgroup of its own. */
static cputally_node* open_in_isolation(void) {
  if (geteuid() != 0) skip("needs root, to make cgroups");
  const char* root =
      access("/sys/fs/cgroup/unified", F_OK) ? "/sys/fs/cgroup" : "/sys/fs/cgroup/unified";
  hierarchy = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  CHECK(unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0);
  if (faccessat(hierarchy, "cgroup.controllers", F_OK, 0) != 0) {
    /* Pure v1. The mount is gone again before the library looks, so it must make its own. */
    CHECK(close(hierarchy) == 0 && mount("cgroup2", "/run", "cgroup2", 0, NULL) == 0);
    hierarchy = open("/run", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    CHECK(umount2("/run", MNT_DETACH) == 0);
  }
  FILE* membership = fopen("/proc/self/cgroup", "re");
  for (char line[4000]; fgets(line, sizeof line, membership);) {
    if (strncmp(line, "0::", 3) == 0) snprintf(home, sizeof home, ".%s", strtok(line + 3, "\n"));
  }
  fclose(membership);
  owner = getpid();
  snprintf(scratch, sizeof scratch, "%s/scratch-%d", home, owner);
  CHECK(mkdirat(hierarchy, scratch, 0755) == 0 && move_to(scratch) && atexit(remove_scratch) == 0);
  CHECK(mount("run", "/run", "tmpfs", 0, "mode=755") == 0);
  cputally_node* node = NULL;
  CHECK(open_with("journal: /run/journal", &node) == CPUTALLY_OK);
  return node;
}

static cputally_job* open_job(cputally_node* node, const char* id) {
  const cputally_job_info info = {.size = sizeof info, .scheduler = "test", .id = id};
  cputally_job* job = NULL;
  CHECK(cputally_job_open(node, &info, &job) == CPUTALLY_OK);
  return job;
}

/* Stopped before it does anything; once continued, it burns that much user time and exits. */
static pid_t held_child(double seconds) {
  const pid_t child = fork();
  if (child == 0) {
    kill(getpid(), SIGSTOP);
    while ((double)clock() < seconds * CLOCKS_PER_SEC) {
      for (volatile int i = 0; i < 500000;) i = i + 1;
    }
    _exit(0);
  }
  CHECK(waitpid(child, NULL, WUNTRACED) == child);
  return child;
}

static double run_to_end(pid_t child) {
  struct rusage used;
  CHECK(kill(child, SIGCONT) == 0 && wait4(child, NULL, 0, &used) == child);
  return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

static void end_job(cputally_job* job, uint32_t quality) {
  cputally_usage usage = {.size = sizeof usage};
  CHECK(cputally_job_end(job, NULL, &usage) == CPUTALLY_OK && usage.quality == quality);
  cputally_job_close(job);
}

static int journal_lines_with(const char* text) {
  FILE* journal = fopen("/run/journal", "re");
  int count = 0;
  CHECK(journal != NULL);
  for (char line[2000]; fgets(line, sizeof line, journal);) count += strstr(line, text) != NULL;
  fclose(journal);
  return count;
}

static int entries_in(const char* path) {
  DIR* directory = opendir(path);
  int count = 0;
  CHECK(directory != NULL);
  while (readdir(directory)) ++count;
  closedir(directory);
  return count - 2;
}

static void bad_arguments_are_refused(void) {
  cputally_node* node = NULL;
  cputally_job* job = NULL;
  const cputally_options no_size = {0};
  cputally_job_info info = {.size = sizeof info, .scheduler = "Not Valid", .id = "1"};
  cputally_usage usage = {.size = sizeof usage};
  CHECK(cputally_abi_version() == CPUTALLY_ABI_VERSION);
  CHECK(cputally_open(NULL, NULL) == CPUTALLY_INVALID);
  CHECK(cputally_open(&no_size, &node) == CPUTALLY_INVALID && node == NULL);
  CHECK(cputally_job_sample(NULL, &usage) == CPUTALLY_INVALID);
  CHECK(cputally_sweep(NULL) == CPUTALLY_INVALID && cputally_job_borrowed(NULL) == 0);
  cputally_job_prepare(NULL);
  cputally_job_enter(NULL);
  cputally_job_close(NULL);
  cputally_close(NULL);

  CHECK(open_with("", &node) == CPUTALLY_OK);
  CHECK(cputally_job_open(node, &info, &job) == CPUTALLY_INVALID && job == NULL);
  job = open_job(node, "no such job");
  CHECK(cputally_job_attach(job, 0) == CPUTALLY_INVALID);
  CHECK(cputally_job_sample(job, NULL) == CPUTALLY_INVALID);
  CHECK(cputally_job_sample(job, &usage) == CPUTALLY_UNSEEN);
  cputally_job_close(job);
  cputally_close(node);
}

static void the_configuration_decides(void) {
  cputally_node* node = NULL;
  cputally_settings settings = {.size = sizeof settings};
  CHECK(open_with("\nintervall: 5", &node) == CPUTALLY_BAD_CONFIG && node == NULL);
  CHECK(strstr(cputally_last_error(), ":2: unknown key") != NULL);
  CHECK(open_with("hosts: [elsewhere]", &node) == CPUTALLY_NOT_HERE && node == NULL);
  CHECK(open_with("interval: 7\ncpu_factor: 2\ncorrect_totals: no", &node) == CPUTALLY_OK);
  CHECK(cputally_get_settings(node, &settings) == CPUTALLY_OK);
  CHECK(settings.interval_seconds == 7 && settings.cpu_factor == 2 && !settings.correct_totals);
  cputally_close(node);
}

/* Programs already built depend on these. */
static void structs_keep_their_layout(void) {
  if (sizeof(void*) != 8) skip("the sizes here are those of 64-bit machines");
  CHECK(sizeof(cputally_options) == 40 && offsetof(cputally_options, log_context) == 32);
  CHECK(sizeof(cputally_settings) == 24 && offsetof(cputally_settings, cpu_factor) == 16);
  CHECK(sizeof(cputally_job_info) == 104 && offsetof(cputally_job_info, keeper_pid) == 88);
  CHECK(sizeof(cputally_usage) == 24 && offsetof(cputally_usage, system_ns) == 16);
  CHECK(sizeof(cputally_ending) == 56 && offsetof(cputally_ending, tasks) == 48);
}

static void a_job_is_measured_across_handles(void) {
  cputally_node* node = open_in_isolation();
  cputally_job* job = open_job(node, "1");
  const pid_t child = held_child(0.4);
  CHECK(cputally_job_attach(job, child) == CPUTALLY_OK && cputally_job_borrowed(job) == 0);
  cputally_job_close(job);
  const double truth = run_to_end(child);

  job = open_job(node, "1");
  cputally_usage usage = {.size = sizeof usage};
  CHECK(cputally_job_sample(job, &usage) == CPUTALLY_OK && usage.quality == CPUTALLY_RUNNING);
  cputally_ending ending = {.size = sizeof ending, .flags = CPUTALLY_HAS_TOTAL, .tasks = 1};
  CHECK(cputally_job_end(job, &ending, &usage) == CPUTALLY_OK && usage.quality == CPUTALLY_FINAL);
  const double total = (double)(usage.user_ns + usage.system_ns) / 1e9;
  CHECK(total > truth - 0.05 && total < truth + 0.05 && usage.user_ns > 2 * usage.system_ns);
  ending.total_ns = 2000000000;
  CHECK(cputally_job_end(job, &ending, &usage) == CPUTALLY_OK && usage.quality == CPUTALLY_PARTIAL);
  cputally_job_close(job);
  CHECK(journal_lines_with("left_cgroup") == 1 && entries_in("/run/cputally/jobs") == 0);
  cputally_close(node);
}

enum { kThreads = 6, kJobsEach = 10 };

struct worker {
  pthread_t thread;
  cputally_node* node;
  cputally_job* shared;
  pid_t child;
};

static void* work_on_jobs(void* argument) {
  const struct worker* worker = argument;
  cputally_usage usage = {.size = sizeof usage};
  for (int i = 0; i < kJobsEach; ++i) {
    char id[32];
    snprintf(id, sizeof id, "%d.%d", worker->child, i);
    cputally_job* job = open_job(worker->node, id);
    CHECK(cputally_job_sample(job, &usage) == CPUTALLY_UNSEEN && strstr(cputally_last_error(), id));
    CHECK(cputally_job_attach(job, worker->child) == CPUTALLY_OK);
    CHECK(cputally_job_sample(worker->shared, &usage) == CPUTALLY_OK);
    CHECK(cputally_sweep(worker->node) == CPUTALLY_OK);
    end_job(job, CPUTALLY_FINAL);
  }
  return NULL;
}

static void many_threads_share_a_node_and_leak_nothing(void) {
  cputally_node* node = open_in_isolation();
  cputally_job* shared = open_job(node, "shared");
  const pid_t child = held_child(0);
  CHECK(cputally_job_attach(shared, child) == CPUTALLY_OK);
  /* On pure v1, the node holds its private cgroup2 from the first attach on. */
  const int descriptors = entries_in("/proc/self/fd");
  struct worker workers[kThreads];
  for (int i = 0; i < kThreads; ++i) {
    workers[i] = (struct worker){.node = node, .shared = shared, .child = held_child(0)};
  }
  for (int i = 0; i < kThreads; ++i) {
    CHECK(pthread_create(&workers[i].thread, NULL, work_on_jobs, &workers[i]) == 0);
  }
  for (int i = 0; i < kThreads; ++i) {
    pthread_join(workers[i].thread, NULL);
    run_to_end(workers[i].child);
  }
  run_to_end(child);
  end_job(shared, CPUTALLY_FINAL);
  CHECK(journal_lines_with("\"final\"") == kThreads * kJobsEach + 1);
  CHECK(entries_in("/run/cputally/jobs") == 0 && entries_in("/proc/self/fd") == descriptors);
  cputally_close(node);
}

/* At every number of spare descriptors, the figure is right, or it is not called final. */
static void running_out_of_descriptors_gives_no_wrong_figure(void) {
  cputally_node* node = open_in_isolation();
  struct rlimit plenty;
  CHECK(getrlimit(RLIMIT_NOFILE, &plenty) == 0);
  const int lowest_free = dup(hierarchy);
  close(lowest_free);
  int finals = 0;
  for (int round = 0; round < 8; ++round) {
    const struct rlimit few = {(rlim_t)(lowest_free + round / 2), plenty.rlim_max};
    cputally_usage usage = {.size = sizeof usage};
    cputally_job* job = open_job(node, "1");
    const pid_t child = held_child(0.1);
    CHECK(setrlimit(RLIMIT_NOFILE, round % 2 ? &few : &plenty) == 0);
    cputally_job_attach(job, child);
    run_to_end(child);
    CHECK(setrlimit(RLIMIT_NOFILE, round % 2 ? &plenty : &few) == 0);
    const int status = cputally_job_end(job, NULL, &usage);
    CHECK(setrlimit(RLIMIT_NOFILE, &plenty) == 0 && status != CPUTALLY_UNSEEN);
    if (status == CPUTALLY_OK && usage.quality == CPUTALLY_FINAL) {
      CHECK(usage.user_ns + usage.system_ns > 50000000);
      ++finals;
    }
    cputally_job_close(job);
  }
  CHECK(finals > 0 && finals < 8);
  cputally_close(node);
}

static void a_sample_allocates_nothing(void) {
  const volatile long* allocations = dlsym(RTLD_DEFAULT, "allocations_so_far");
  cputally_node* node = open_in_isolation();
  cputally_job* job = open_job(node, "1");
  cputally_usage usage = {.size = sizeof usage};
  const pid_t child = held_child(0);
  CHECK(allocations != NULL && *allocations > 0 && cputally_job_attach(job, child) == CPUTALLY_OK);
  CHECK(cputally_job_sample(job, &usage) == CPUTALLY_OK);
  const long before = *allocations;
  for (int i = 0; i < 100; ++i) CHECK(cputally_job_sample(job, &usage) == CPUTALLY_OK);
  CHECK(*allocations == before);
  run_to_end(child);
  end_job(job, CPUTALLY_FINAL);
  cputally_close(node);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {
      {"arguments", bad_arguments_are_refused},
      {"configuration", the_configuration_decides},
      {"layout", structs_keep_their_layout},
      {"life", a_job_is_measured_across_handles},
      {"threads", many_threads_share_a_node_and_leak_nothing},
      {"descriptors", running_out_of_descriptors_gives_no_wrong_figure},
      {"allocations", a_sample_allocates_nothing},
  };
  for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof cases[0]; ++i) {
    if (strcmp(argv[1], cases[i].name) != 0) continue;
    cases[i].run();
    return 0;
  }
  return 2;
}
