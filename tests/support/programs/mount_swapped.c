/* mount-swapped SOURCE TARGET UID GID ID: shows SOURCE at TARGET with the files of UID and GID
 * belonging to ID, and the reverse. Debian 12's mount(8) cannot make an ID-mapped mount. */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The same on every architecture; older C libraries have no names for them. */
enum { kOpenTree = 428, kMoveMount = 429, kMountSetattr = 442 };
enum { kCloneTree = 1, kFromEmptyPath = 4, kRecursive = 0x8000, kIdMap = 0x100000 };

static int open_in_proc(pid_t pid, const char* name, int flags) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
  const int file = open(path, flags);
  if (file < 0) err(1, "%s", path);
  return file;
}

static void write_swap(int map, const char* one, const char* other) {
  const long long a = strtoll(one, NULL, 10);
  const long long b = strtoll(other, NULL, 10);
  const long long low = a < b ? a : b;
  const long long high = a < b ? b : a;
  const long long ranges[][3] = {{0, 0, low},
                                 {low, high, 1},
                                 {low + 1, low + 1, high - low - 1},
                                 {high, low, high != low},
                                 {high + 1, high + 1, UINT32_MAX - 1LL - high}};
  char text[256];
  int length = 0;
  for (size_t i = 0; i < sizeof ranges / sizeof ranges[0]; ++i) {
    if (ranges[i][2] <= 0) continue;
    length += snprintf(text + length, sizeof text - length, "%lld %lld %lld\n", ranges[i][0],
                       ranges[i][1], ranges[i][2]);
  }
  if (write(map, text, length) != length) err(1, "cannot write an ID map");
}

static int hold_namespace(void* unused) {
  (void)unused;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return (int)sleep(60);
}

int main(int argc, char** argv) {
  if (argc != 6) errx(2, "usage: mount-swapped SOURCE TARGET UID GID ID");
  static char stack[1 << 16] __attribute__((aligned(16)));
  const pid_t holder = clone(hold_namespace, stack + sizeof stack, CLONE_NEWUSER, NULL);
  if (holder < 0) err(1, "no user namespace");
  write_swap(open_in_proc(holder, "uid_map", O_WRONLY), argv[3], argv[5]);
  write_swap(open_in_proc(holder, "gid_map", O_WRONLY), argv[4], argv[5]);
  const uint64_t attributes[4] = {kIdMap, 0, 0, open_in_proc(holder, "ns/user", O_RDONLY)};
  kill(holder, SIGKILL);

  const long tree = syscall(kOpenTree, AT_FDCWD, argv[1], kCloneTree | kRecursive);
  if (tree < 0 ||
      syscall(kMountSetattr, tree, "", AT_EMPTY_PATH | kRecursive, attributes, sizeof attributes) ||
      syscall(kMoveMount, tree, "", AT_FDCWD, argv[2], kFromEmptyPath)) {
    err(1, "cannot mount %s", argv[2]);
  }
  return 0;
}
