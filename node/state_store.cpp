#include "node/state_store.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "core/deadline.h"
#include "node/layouts.h"

namespace cputally {
namespace {

constexpr size_t kStateLimit = size_t{64} * 1024;

// FNV-1a: releases that run side by side during an upgrade must agree on it.
off_t lock_offset(std::string_view name) {
  uint32_t hash = 2166136261U;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return hash >> 1;
}

}  // namespace

std::string StateStore::file_name(const JobInfo& info, std::string_view instance) {
  return concat(info.scheduler, '-', escape_name(info.id), info.step.empty() ? "" : "~",
                escape_name(info.step), instance.empty() ? "" : "@", escape_name(instance),
                ".json");
}

std::string StateStore::path_of(const std::string& name) const {
  return concat(directory_, "/jobs/", name);
}

Result<std::vector<std::string>> StateStore::names() const {
  auto names = list_directory(directory_ + "/jobs", EntryKind::file);
  if (!names && names.error().code == ENOENT) return std::vector<std::string>();
  return names;
}

Result<std::optional<JobState>> StateStore::load(const std::string& name) const {
  // One read gives all of a file that is only ever replaced. A longer one is cut, and so damaged.
  std::array<char, kStateLimit> buffer;
  const std::string path = path_of(name);
  const auto text = open_file(path, O_RDONLY | O_NONBLOCK).and_then([&](const Fd& file) {
    return reread(file, buffer, path);
  });
  if (!text && (text.error().code == ENOENT || text.error().code == ENOTDIR)) return std::nullopt;
  if (!text) return pass(text);
  auto state = decode_state(*text);
  if (!state) {
    return Failure(Error{concat(path, ": ", state.error().message), state.error().code});
  }
  return std::move(*state);
}

Status StateStore::save(const std::string& name, const JobState& state) const {
  return make_directories(directory_ + "/jobs", 0755).and_then([&] {
    return replace_file(path_of(name), encode_state(state), 0644);
  });
}

void StateStore::remove(const std::string& name) const { ::unlink(path_of(name).c_str()); }

StateStore::Lock::~Lock() {
  // Closing is not enough: a child that the host forked meanwhile shares the lock.
  struct flock all {};
  all.l_type = F_UNLCK;
  if (file_) ::fcntl(file_.get(), F_OFD_SETLK, &all);
}

Result<StateStore::Lock> StateStore::lock(const std::string& name,
                                          std::chrono::milliseconds patience) const {
  if (const Status made = make_directories(directory_, 0755); !made) return pass(made);
  auto file =
      open_file(directory_ + "/lock", O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK, AT_FDCWD, 0600);
  if (!file) return pass(file);
  struct flock byte {};
  byte.l_type = F_WRLCK;
  byte.l_start = lock_offset(name);
  byte.l_len = 1;
  const Deadline deadline = after(patience);
  while (::fcntl(file->get(), F_OFD_SETLK, &byte) != 0) {
    const int code = errno;
    if (code != EAGAIN || has_passed(deadline)) {
      return fail_with(code, "cannot lock ", path_of(name));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return Lock(std::move(*file));
}

bool StateStore::take_turn(std::chrono::seconds period) const {
  const std::string stamp = directory_ + "/lock";
  struct stat status {};
  if (::stat(stamp.c_str(), &status) != 0) return false;
  return std::abs(::time(nullptr) - status.st_mtime) >= period.count() &&
         ::utimensat(AT_FDCWD, stamp.c_str(), nullptr, 0) == 0;
}

}  // namespace cputally
