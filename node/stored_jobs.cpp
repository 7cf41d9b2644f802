#include "node/stored_jobs.h"

#include <sys/stat.h>

#include <csignal>

namespace cputally {

// With hidepid, /proc has nothing of root's daemons, while a null signal still finds them.
bool is_kept(const JobState& state) {
  const pid_t pid = state.keeper.pid;
  return (pid > 0 && (::kill(pid, 0) == 0 || errno == EPERM)) || state.keeper.is_alive();
}

bool StoredJobs::refresh() {
  const std::string directory = store_.path_of("");
  struct stat status {};
  const bool exists = ::stat(directory.c_str(), &status) == 0;
  if (exists && settled_ == status.st_ctime) return false;
  const bool is_old = exists && ::time(nullptr) - status.st_ctime > 1;
  settled_ = is_old ? std::optional(status.st_ctime) : std::nullopt;

  bool has_changed = false;
  const auto load = [&](std::string_view name, uint64_t inode) {
    if (name.starts_with('.')) return;  // a draft
    const auto [known, is_new] = files_.try_emplace(std::string(name));
    File& file = known->second;
    file.is_listed = true;
    if (!is_new && file.inode == inode && file.state) return;
    file.inode = inode;
    file.state = store_.load(known->first);
    has_changed = true;
  };
  listed_ = visit_directory(directory, EntryKind::file, AT_FDCWD, load);
  if (!listed_ && listed_.error().code == ENOENT) listed_ = {};

  damaged_ = 0;
  for (auto file = files_.begin(); file != files_.end();) {
    if (std::exchange(file->second.is_listed, false)) {
      damaged_ += (file++)->second.state ? 0 : 1;
    } else {
      file = files_.erase(file);
      has_changed = true;
    }
  }
  return has_changed;
}

std::vector<const JobState*> StoredJobs::states() const {
  std::vector<const JobState*> states;
  for (const auto& [name, file] : files_) {
    if (!file.state) continue;
    const std::optional<JobState>& state = *file.state;
    if (state && state->boot_id == boot_id_) states.push_back(&*state);
  }
  return states;
}

bool StoredJobs::is_damaged(const JobInfo& job) const {
  if (damaged_ == 0) return false;
  const std::string whole = StateStore::file_name({.scheduler = job.scheduler, .id = job.id}, "");
  const std::string stem = whole.substr(0, whole.rfind('.'));
  for (auto file = files_.lower_bound(stem); file != files_.end(); ++file) {
    const std::string& name = file->first;
    if (!name.starts_with(stem)) break;
    const char next = name[stem.size()];
    if (!file->second.state && (name == whole || next == '~' || next == '@')) return true;
  }
  return false;
}

std::vector<std::string> StoredJobs::problems() const {
  std::vector<std::string> messages;
  if (!listed_) messages.push_back(listed_.error().message);
  if (damaged_ == 0) return messages;
  for (const auto& [name, file] : files_) {
    if (!file.state) messages.push_back(file.state.error().message);
  }
  return messages;
}

}  // namespace cputally
