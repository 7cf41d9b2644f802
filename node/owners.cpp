#include "node/owners.h"

#include <grp.h>
#include <pwd.h>

#include <array>

#include "core/worker.h"

namespace cputally {
namespace {

template <class Entry, class LookUp>
std::string name_for(id_t id, LookUp look_up, char* Entry::*name) {
  Entry entry{};
  Entry* found = nullptr;
  std::array<char, 16384> buffer;
  look_up(id, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? entry.*name : concat(id);
}

}  // namespace

std::string user_name(uid_t uid) { return name_for(uid, ::getpwuid_r, &passwd::pw_name); }

JobInfo with_owner_named(const JobInfo& info) {
  if (!info.has_numeric_owner) return info;
  const auto named = std::make_shared<JobInfo>(info);
  const auto look_up = [named] {
    if (const auto uid = parse_number<uid_t>(named->user)) named->user = user_name(*uid);
    if (const auto gid = parse_number<gid_t>(named->group)) {
      named->group = name_for(*gid, ::getgrgid_r, &group::gr_name);
    }
    named->has_numeric_owner = false;
  };
  return Worker().run(look_up, std::chrono::milliseconds(250)) ? *named : info;
}

}  // namespace cputally
