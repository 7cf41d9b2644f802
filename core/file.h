// Files through descriptors that close themselves and never leak across exec.
#pragma once

#include <fcntl.h>
#include <sys/types.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/result.h"

namespace cputally {

class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

// Throughout, a relative `path` starts at the open directory `at`.

Result<Fd> open_file(const std::string& path, int flags, int at = AT_FDCWD, mode_t mode = 0);
Result<Fd> open_directory(const std::string& path, int at = AT_FDCWD);

// A whole file of at most `limit` bytes (EFBIG beyond). Never waits for a FIFO's writer.
Result<std::string> read_file(const std::string& path, size_t limit, int at = AT_FDCWD);

// The present content of a small file, in one system call and without allocating.
Result<std::string_view> reread(const Fd& file, std::span<char> buffer, std::string_view name);

Status write_all(int fd, std::string_view content, std::string_view name);

// Readers see the old content or the new, never a mixture. The mode is exact, whatever the umask.
Status replace_file(const std::string& path, std::string_view content, mode_t mode,
                    int at = AT_FDCWD);

// Makes `path` and its missing parents with exactly `mode`.
Status make_directories(const std::string& path, mode_t mode, int at = AT_FDCWD);

enum class EntryKind { directory, file };
using EntryVisitor = std::function<void(std::string_view name, uint64_t inode)>;
Status visit_directory(const std::string& path, EntryKind kind, int at, const EntryVisitor& visit);
Result<std::vector<std::string>> list_directory(const std::string& path, EntryKind kind,
                                                int at = AT_FDCWD);

}  // namespace cputally
