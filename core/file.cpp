#include "core/file.h"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

namespace cputally {

Fd::~Fd() {
  const int saved = errno;
  if (fd_ >= 0) ::close(fd_);
  errno = saved;
}

Result<Fd> open_file(const std::string& path, int flags, int at, mode_t mode) {
  Fd file(::openat(at, path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode));
  if (!file) return fail_errno("cannot open ", path);
  return file;
}

Result<Fd> open_directory(const std::string& path, int at) {
  return open_file(path, O_RDONLY | O_DIRECTORY, at);
}

Result<std::string> read_file(const std::string& path, size_t limit, int at) {
  const auto file = open_file(path, O_RDONLY | O_NONBLOCK, at);
  if (!file) return pass(file);
  std::string content;
  std::array<char, 8192> block;
  for (;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file->get(), block.data(), block.size()));
    if (count < 0) return fail_errno("cannot read ", path);
    if (count == 0) return content;
    content.append(block.data(), count);
    if (content.size() > limit) {
      return Failure(Error{concat(path, ": larger than the limit of ", limit, " bytes"), EFBIG});
    }
  }
}

Result<std::string_view> reread(const Fd& file, std::span<char> buffer, std::string_view name) {
  const ssize_t count = TEMP_FAILURE_RETRY(::pread(file.get(), buffer.data(), buffer.size(), 0));
  if (count < 0) return fail_errno("cannot read ", name);
  return std::string_view(buffer.data(), count);
}

Status write_all(int fd, std::string_view content, std::string_view name) {
  while (!content.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(fd, content.data(), content.size()));
    if (count < 0) return fail_errno("cannot write ", name);
    content.remove_prefix(count);
  }
  return {};
}

Status replace_file(const std::string& path, std::string_view content, mode_t mode, int at) {
  const size_t name = path.rfind('/') + 1;
  const std::string draft =
      concat(path.substr(0, name), '.', path.substr(name, 200), '.', ::syscall(SYS_gettid));
  ::unlinkat(at, draft.c_str(), 0);
  const auto file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, at, mode);
  if (!file) return fail_with(file.error().code, "cannot write ", path);
  Status done = write_all(file->get(), content, path);
  if (done &&
      (::fchmod(file->get(), mode) != 0 || ::renameat(at, draft.c_str(), at, path.c_str()) != 0)) {
    done = fail_errno("cannot replace ", path);
  }
  if (!done) ::unlinkat(at, draft.c_str(), 0);
  return done;
}

Status make_directories(const std::string& path, mode_t mode, int at) {
  int made = ::mkdirat(at, path.c_str(), mode);
  if (const size_t slash = path.rfind('/');
      made != 0 && errno == ENOENT && slash != std::string::npos && slash > 0) {
    if (auto parent = make_directories(path.substr(0, slash), mode, at); !parent) return parent;
    made = ::mkdirat(at, path.c_str(), mode);
  }
  if (made != 0 && errno == EEXIST) return {};
  if (made != 0 || ::fchmodat(at, path.c_str(), mode, 0) != 0) {
    return fail_errno("cannot create ", path);
  }
  return {};
}

Status visit_directory(const std::string& path, EntryKind kind, int at, const EntryVisitor& visit) {
  const auto directory = open_directory(path, at);
  if (!directory) return pass(directory);
  const unsigned char wanted = kind == EntryKind::directory ? DT_DIR : DT_REG;
  // readdir would add an fstat, two fcntls and a 32 KiB allocation to every cgroup of a sweep.
  alignas(dirent64) std::array<char, 16384> block;
  for (;;) {
    const long count = ::syscall(SYS_getdents64, directory->get(), block.data(), block.size());
    if (count < 0) return fail_errno("cannot list ", path);
    if (count == 0) return {};
    for (long offset = 0; offset < count;) {
      const auto* entry = reinterpret_cast<const dirent64*>(block.data() + offset);
      offset += entry->d_reclen;
      unsigned char type = entry->d_type;
      struct stat status {};
      if (type == DT_UNKNOWN &&
          ::fstatat(directory->get(), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        type = static_cast<unsigned char>(IFTODT(status.st_mode));
      }
      if (type != wanted) continue;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") visit(name, entry->d_ino);
    }
  }
}

Result<std::vector<std::string>> list_directory(const std::string& path, EntryKind kind, int at) {
  std::vector<std::string> names;
  const auto keep = [&](std::string_view name, uint64_t) { names.emplace_back(name); };
  return visit_directory(path, kind, at, keep).map([&] { return std::move(names); });
}

}  // namespace cputally
