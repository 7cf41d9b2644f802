#include "plugin/join/ticket.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "core/file.h"
#include "node/proc.h"
#include "plugin/join/protocol.h"

namespace cputally::join {
namespace {

std::string folder_of(const Key& key) {
  return concat(JOIN_TICKETS, '/', key.scheduler, '/', key.job, '/');
}

Status write_ticket(const Key& key, uid_t owner, std::string_view text) {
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
  return replace_file(folder + JOIN_TICKET, text, 0644);
}

bool is_marked(const Key& key, const char* mark) {
  struct stat file {};
  return ::lstat((folder_of(key) + mark).c_str(), &file) == 0 && (file.st_mode & ACCESSPERMS) != 0;
}

}  // namespace

Status issue(const Key& key, uid_t owner, Cgroups& cgroups, const Source& group,
             std::string_view before) {
  const Hierarchy* hierarchy = cgroups.get(group.version);
  const auto now = parse_membership(read_proc(0, "cgroup").value_or(""), group.version);
  if (hierarchy == nullptr || !now) return fail("cannot tell this process's cgroup");
  // The v2 line is new if the move itself first mounted that hierarchy; everyone is in its root.
  const std::string origin = parse_membership(before, group.version).value_or("/");
  const bool is_v1 = group.version == CgroupVersion::v1;
  const std::string directory = is_v1 || cgroups.v2_is_mounted()
                                    ? hierarchy->describe(child_path(group.path, group.leaf))
                                    : "";
  return write_ticket(
      key, owner,
      concat(owner, '\n', is_v1 ? "cpuacct" : "", '\n', directory, '\n', origin, '\n', *now, '\n'));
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
