#include "plugin/join/ticket.h"

#include <mntent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <memory>

#include "core/file.h"
#include "plugin/join/protocol.h"

namespace cputally::join {
namespace {

std::string folder_of(const Key& key) {
  return concat(JOIN_TICKETS, '/', key.scheduler, '/', key.job, '/');
}

struct Member {
  std::string_view controllers;
  std::string_view cgroup;
};

Member take_member(std::string_view& lines) {
  std::string_view line = take_until(lines, '\n');
  take_until(line, ':');
  return {take_until(line, ':'), line};
}

// The v2 line is new if the move itself first mounted that hierarchy; everyone is in its root then.
std::string_view cgroup_in(std::string_view lines, std::string_view controllers) {
  while (!lines.empty()) {
    const Member member = take_member(lines);
    if (member.controllers == controllers) return member.cgroup;
  }
  return "/";
}

// Empty for a v2 hierarchy that the host does not mount.
Result<std::string> mount_showing(const Member& member) {
  const std::unique_ptr<FILE, int (*)(FILE*)> table(::setmntent("/proc/self/mounts", "re"),
                                                    ::endmntent);
  if (!table) return fail_errno("cannot read /proc/self/mounts");
  const std::string_view type = member.controllers.empty() ? "cgroup2" : "cgroup";
  bool mounted = !member.controllers.empty();
  while (const mntent* entry = ::getmntent(table.get())) {
    if (entry->mnt_type != type) continue;
    if (!member.controllers.empty() && ::hasmntopt(entry, "cpuacct") == nullptr) continue;
    mounted = true;
    if (::access(concat(entry->mnt_dir, member.cgroup).c_str(), F_OK) == 0) return entry->mnt_dir;
  }
  if (mounted) return fail("no mount shows the cgroup ", member.cgroup);
  return "";
}

Status write_ticket(const Key& key, uid_t owner, const Member& now, std::string_view origin) {
  const auto mount = mount_showing(now);
  if (!mount) return pass(mount);
  const std::string folder = folder_of(key);
  withdraw(key);
  if (auto made = make_directories(folder.substr(0, folder.size() - 1), 0755); !made) return made;
  for (const char* mark : {JOIN_ENTERED, JOIN_MISSED}) {
    const std::string path = folder + mark;
    if (::mkfifo(path.c_str(), 0) != 0 || ::chown(path.c_str(), owner, 0) != 0) {
      return fail_errno("cannot make ", path);
    }
  }
  const std::string nothing(sizeof(join_brought), '\0');
  if (auto made = replace_file(folder + JOIN_BROUGHT, nothing, 0600); !made) return made;
  return replace_file(
      folder + JOIN_TICKET,
      concat(owner, '\n', now.controllers, '\n', *mount, '\n', origin, '\n', now.cgroup, '\n'),
      0644);
}

bool is_marked(const Key& key, const char* mark) {
  struct stat file {};
  return ::lstat((folder_of(key) + mark).c_str(), &file) == 0 && (file.st_mode & ACCESSPERMS) != 0;
}

}  // namespace

Result<std::string> membership() { return read_file("/proc/self/cgroup", 1 << 16); }

Result<bool> issue(const Key& key, uid_t owner, std::string_view before) {
  const auto after = membership();
  if (!after) return pass(after);
  for (std::string_view lines = *after; !lines.empty();) {
    const Member now = take_member(lines);
    const std::string_view origin = cgroup_in(before, now.controllers);
    if (origin != now.cgroup) return write_ticket(key, owner, now, origin).map([] { return true; });
  }
  return false;
}

bool entered(const Key& key) { return is_marked(key, JOIN_ENTERED); }
bool missed(const Key& key) { return is_marked(key, JOIN_MISSED); }

CpuTime brought(const Key& key) {
  join_brought sum{};
  const std::string bytes = read_file(folder_of(key) + JOIN_BROUGHT, sizeof sum).value_or("");
  if (bytes.size() == sizeof sum) std::memcpy(&sum, bytes.data(), sizeof sum);
  return {std::chrono::microseconds(sum.user_usec), std::chrono::microseconds(sum.system_usec)};
}

void withdraw(const Key& key) {
  const std::string folder = folder_of(key);
  for (const char* file : {JOIN_TICKET, JOIN_BROUGHT, JOIN_ENTERED, JOIN_MISSED}) {
    ::unlink((folder + file).c_str());
  }
  ::rmdir(folder.c_str());
}

}  // namespace cputally::join
