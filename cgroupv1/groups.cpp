#include "cgroupv1/groups.h"

#ifdef CPUTALLY_LIBCGROUP_SONAME

#include <dlfcn.h>
#include <libcgroup.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <mutex>

#include "core/file.h"

namespace cputally::cgroupv1 {
namespace {

// Most nodes never make a v1 group, and loading it would cost each of their jobs a tenth more.
void* libcgroup() {
  static void* const handle = ::dlopen(CPUTALLY_LIBCGROUP_SONAME, RTLD_NOW | RTLD_LOCAL);
  return handle;
}

#define LIBCGROUP(function) reinterpret_cast<decltype(&(function))>(::dlsym(libcgroup(), #function))

std::mutex library_mutex;  // libcgroup keeps global state
bool library_ready = false;

Status outcome(int code) {
  if (code == 0) return {};
  const int cause = code == ECGOTHER            ? LIBCGROUP(cgroup_get_last_errno)()
                    : code == ECGROUPNOTEXIST   ? ENOENT
                    : code == ECGNONEMPTY       ? EBUSY
                    : code == ECGROUPNOTALLOWED ? EACCES
                                                : 0;
  return Failure(
      Error{cause != 0 ? std::generic_category().message(cause) : LIBCGROUP(cgroup_strerror)(code),
            cause});
}

template <class Operation>
Status with_group(const std::string& path, Operation operation) {
  if (!can_make_groups()) {
    return fail("cannot load " CPUTALLY_LIBCGROUP_SONAME
                "; install it, or set \"hierarchy: auto\"");
  }
  const std::scoped_lock lock(library_mutex);
  if (!library_ready) {
    // Without a logger it writes to standard output.
    LIBCGROUP(cgroup_set_logger)
    ([](void*, int, const char*, va_list) {}, CGROUP_LOG_ERROR, nullptr);
    if (Status started = outcome(LIBCGROUP(cgroup_init)()); !started) return started;
    library_ready = true;
  }
  const std::unique_ptr<cgroup, void (*)(cgroup*)> group(LIBCGROUP(cgroup_new_cgroup)(path.c_str()),
                                                         [](cgroup* owned) {
                                                           LIBCGROUP(cgroup_free)(&owned);
                                                         });
  if (!group || LIBCGROUP(cgroup_add_controller)(group.get(), "cpuacct") == nullptr)
    return outcome(ECGFAIL);
  return outcome(operation(group.get()));
}

}  // namespace

bool can_make_groups() { return libcgroup() != nullptr; }

Status create_group(int root, const std::string& path) {
  size_t first_new = 0;
  struct stat status {};
  do {
    first_new = path.find('/', first_new + 1);
  } while (first_new != std::string::npos &&
           ::fstatat(root, path.substr(0, first_new).c_str(), &status, 0) == 0);

  Status made =
      with_group(path, [](cgroup* group) { return LIBCGROUP(cgroup_create_cgroup)(group, 1); });
  // libcgroup obeys the umask, which is 077 in some prologues, and users must be able to read.
  for (size_t end = first_new; made; end = path.find('/', end + 1)) {
    if (::fchmodat(root, path.substr(0, end).c_str(), 0755, 0) != 0) return fail_errno("chmod");
    if (end == std::string::npos) break;
  }
  return made;
}

Status join_group(const std::string& path, pid_t pid) {
  // libcgroup moves one thread at a time.
  const auto threads = list_directory(concat("/proc/", pid, "/task"), EntryKind::directory);
  if (!threads) return Failure(Error{"No such process", ESRCH});
  return with_group(path, [&](cgroup* group) {
    const int code = LIBCGROUP(cgroup_attach_task_pid)(group, pid);
    for (const std::string& name : *threads) {
      const pid_t thread = parse_number<pid_t>(name).value_or(pid);
      if (code == 0 && thread != pid)
        LIBCGROUP(cgroup_attach_task_pid)(group, thread);  // it may have ended
    }
    return code;
  });
}

Status remove_group(int root, const std::string& path) {
  Status removed = with_group(path, [](cgroup* group) {
    return LIBCGROUP(cgroup_delete_cgroup_ext)(group, CGFLAG_DELETE_EMPTY_ONLY);
  });
  // libcgroup calls it success when it leaves a group that is not empty.
  if (removed && ::faccessat(root, path.c_str(), F_OK, 0) == 0) return outcome(ECGNONEMPTY);
  return removed;
}

}  // namespace cputally::cgroupv1

#else

namespace cputally::cgroupv1 {
namespace {
Failure unsupported() { return fail("this build has no libcgroup; set \"hierarchy: auto\""); }
}  // namespace

bool can_make_groups() { return false; }
Status create_group(int /*root*/, const std::string& /*path*/) { return unsupported(); }
Status join_group(const std::string& /*path*/, pid_t /*pid*/) { return unsupported(); }
Status remove_group(int /*root*/, const std::string& /*path*/) { return unsupported(); }

}  // namespace cputally::cgroupv1

#endif
