#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "report/input.h"

namespace cputally::report {
namespace {

class Finder {
 public:
  Status add(const std::string& path, bool in_folder) {
    if (path == "-") return add_standard_input();
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return fail_errno("cannot open ", path);
    // A second name for the same file, or a link back to a folder above.
    if (!seen_.emplace(status.st_dev, status.st_ino).second) return {};
    if (S_ISDIR(status.st_mode)) return add_folder(path);
    if (S_ISREG(status.st_mode)) {
      found.push_back({path, {}, static_cast<uint64_t>(status.st_size), in_folder});
    } else if (!in_folder) {
      auto pipe = open_file(path, O_RDONLY);
      if (!pipe) return pass(pipe);
      found.push_back({path, std::move(*pipe)});
    }
    return {};
  }

  std::vector<Input> found;

 private:
  Status add_standard_input() {
    struct stat status {};
    if (::fstat(STDIN_FILENO, &status) != 0) return fail_errno("cannot read standard input");
    if (seen_.emplace(status.st_dev, status.st_ino).second) {
      found.push_back({"standard input", Fd(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)),
                       S_ISREG(status.st_mode) ? static_cast<uint64_t>(status.st_size) : 0});
    }
    return {};
  }

  Status add_folder(const std::string& path) {
    dirent** entries = nullptr;
    const int count = ::scandir(path.c_str(), &entries, nullptr, ::versionsort);
    if (count < 0) return fail_errno("cannot list ", path);
    Status status;
    for (dirent* entry : std::span(entries, count)) {
      if (status && entry->d_name[0] != '.') {
        status = add(concat(path, path.ends_with('/') ? "" : "/", &entry->d_name[0]), true);
      }
      std::free(entry);
    }
    std::free(static_cast<void*>(entries));
    return status;
  }

  std::set<std::pair<dev_t, ino_t>> seen_;
};

}  // namespace

Result<std::vector<Input>> find_inputs(const std::vector<std::string>& paths) {
  Finder finder;
  for (const std::string& path : paths) {
    if (const Status added = finder.add(path, false); !added) return pass(added);
  }
  return std::move(finder.found);
}

}  // namespace cputally::report
