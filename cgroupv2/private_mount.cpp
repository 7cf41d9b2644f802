#include "cgroupv2/private_mount.h"

#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "core/errand.h"

namespace cputally::cgroupv2 {

Result<Fd> mount_privately() {
  // The child shares our descriptors, and puts the mount's root in place of this one.
  auto root = open_directory("/");
  if (!root) return root;
  const int slot = root->get();
  const int without_root = ::geteuid() == 0 ? 0 : CLONE_NEWUSER | CLONE_NEWCGROUP;
  const int code = run_errand({
      .work =
          [slot] {
            // /proc, because it is a mount point on every host, even in a chroot.
            if (::mount(nullptr, "/proc", nullptr, MS_PRIVATE, nullptr) != 0 ||
                ::mount("cgroup2", "/proc", "cgroup2", MS_NOSUID | MS_NODEV | MS_NOEXEC, "") != 0) {
              return errno;
            }
            const Fd mounted(::open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
            return mounted && ::dup3(mounted.get(), slot, O_CLOEXEC) >= 0 ? 0 : errno;
          },
      .clone_flags = CLONE_FILES | CLONE_NEWNS | without_root,
  });
  if (code == 0) return root;
  // A child that is only slow will still write to the slot, so that must never be reused.
  if (code == ETIMEDOUT) root->release();
  return fail_with(code, "cannot mount cgroup2 privately");
}

}  // namespace cputally::cgroupv2
