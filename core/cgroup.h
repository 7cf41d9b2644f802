// What either cgroup version offers to the code above it.
#pragma once

#include <sys/types.h>

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "core/cpu_time.h"
#include "core/file.h"

namespace cputally {

// One cgroup's counter files, held open. Once the cgroup is removed, reading fails with ENODEV.
class Meter {
 public:
  virtual ~Meter() = default;
  // Allocates nothing unless it fails.
  virtual Result<Reading> read() const = 0;
};

// The values of `keys` in a control file of "key number" lines. A line without its line feed was
// cut short, and does not count.
template <size_t N>
std::array<std::optional<uint64_t>, N> keyed_numbers(std::string_view text,
                                                     const std::array<std::string_view, N>& keys) {
  std::array<std::optional<uint64_t>, N> values;
  text = text.substr(0, text.rfind('\n') + 1);
  for (size_t found = 0; found < N && !text.empty();) {
    std::string_view line = take_until(text, '\n');
    if (line.ends_with('\r')) line.remove_suffix(1);
    const std::string_view key = take_until(line, ' ');
    for (size_t i = 0; i < N; ++i) {
      if (key != keys[i]) continue;
      values[i] = parse_number<uint64_t>(line);
      ++found;
    }
  }
  return values;
}

enum class CgroupVersion { v1 = 1, v2 = 2 };

// A mounted hierarchy. Paths are relative to its root, which is ".".
class Hierarchy {
 public:
  Hierarchy(Fd root, std::string place) : root_(std::move(root)), place_(std::move(place)) {}
  virtual ~Hierarchy() = default;

  int root() const { return root_.get(); }
  // The mount point, for messages.
  const std::string& place() const { return place_; }
  std::string describe(const std::string& path) const {
    return path == "." ? place_ : concat(place_, '/', path);
  }

  virtual CgroupVersion version() const = 0;
  // `parent` may be the open directory that the cgroup lies in, which saves looking up the rest.
  virtual Result<std::unique_ptr<Meter>> open_in(int parent, const std::string& path) const = 0;
  Result<std::unique_ptr<Meter>> open(const std::string& path) const { return open_in(-1, path); }
  // Makes the group and its missing parents.
  virtual Status create(const std::string& path) const = 0;
  // Moves the process with all its threads.
  virtual Status attach(const std::string& path, pid_t pid) const = 0;
  // Removes one empty group.
  virtual Status remove(const std::string& path) const = 0;

  Result<Reading> read(const std::string& path) const {
    const auto meter = open(path);
    return meter ? (*meter)->read() : pass(meter);
  }

 protected:
  Result<Fd> open_counter(const std::string& path, int parent, std::string_view name) const {
    const size_t known = parent >= 0 ? path.rfind('/') + 1 : 0;
    auto file = open_file(concat(std::string_view(path).substr(known), '/', name),
                          O_RDONLY | O_NONBLOCK, parent >= 0 ? parent : root());
    if (!file) return fail_with(file.error().code, "cannot open ", describe(path), '/', name);
    return file;
  }

 private:
  Fd root_;
  std::string place_;
};

}  // namespace cputally
