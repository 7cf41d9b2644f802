#include "plugin/join/pass.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugin/join/protocol.h"

static bool is_plain(const char* name) {
  return name[0] != '\0' && name[0] != '.' && strchr(name, '/') == NULL;
}

bool join_path(char path[PATH_MAX], const char* scheduler, const char* job, const char* file) {
  return is_plain(scheduler) && is_plain(job) &&
         (size_t)snprintf(path, PATH_MAX, JOIN_TICKETS "/%s/%s/%s", scheduler, job, file) <
             PATH_MAX;
}

/* Reads a small file that nobody but root, or the kernel, can have written. */
static bool read_trusted(const char* path, char* text, size_t size) {
  const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (fd < 0) return false;
  struct stat file;
  const bool trusted = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
                       (file.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
                       (file.st_uid == 0 || strncmp(path, "/proc/", 6) == 0);
  const ssize_t length = trusted ? read(fd, text, size) : -1;
  close(fd);
  if (length <= 0 || (size_t)length == size) return false;
  text[length] = '\0';
  return true;
}

bool join_read_pass(struct join_pass* pass, const char* scheduler, const char* job) {
  char path[PATH_MAX];
  if (!join_path(path, scheduler, job, JOIN_TICKET)) return false;
  if (!read_trusted(path, pass->text, sizeof pass->text)) return false;
  char* rest = pass->text;
  const char* owner = strsep(&rest, "\n");
  pass->controller = strsep(&rest, "\n");
  pass->directory = strsep(&rest, "\n");
  pass->origin = strsep(&rest, "\n");
  pass->cgroup = strsep(&rest, "\n");
  char user[16];
  snprintf(user, sizeof user, "%u", getuid());
  return rest != NULL && strcmp(owner, user) == 0;
}

bool join_is_in(const struct join_pass* pass, const char* cgroup) {
  static char text[16 * PATH_MAX];
  if (!read_trusted("/proc/self/cgroup", text, sizeof text)) return false;
  for (char* rest = text; rest != NULL;) {
    char* line = strsep(&rest, "\n");
    strsep(&line, ":");
    const char* controllers = strsep(&line, ":");
    if (line != NULL &&
        (pass->controller[0] == '\0' ? controllers[0] == '\0'
                                     : strstr(controllers, pass->controller) != NULL)) {
      return strcmp(line, cgroup) == 0;
    }
  }
  return false;
}

void join_mark(const char* scheduler, const char* job, const char* mark) {
  char path[PATH_MAX];
  if (join_path(path, scheduler, job, mark)) chmod(path, S_IXUSR);
}
