// Sorts more entries than memory holds into parts, each small enough to be read back whole.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.h"

namespace cputally::report {

// Keeps at most 8 MiB in memory, and the rest in a nameless file in $TMPDIR or /var/tmp.
class Spool {
 public:
  static constexpr size_t kParts = 256;

  // Entries with the same `hash` land in the same part.
  void add(uint64_t hash, std::string_view entry);
  bool empty(size_t part) const { return parts_[part].tail.empty() && parts_[part].blocks.empty(); }

  // Moves the entries of one part into `entries`, end to end. Fails if any was ever lost.
  Status take(size_t part, std::string& entries);

 private:
  struct Part {
    std::string tail;
    std::vector<std::pair<off_t, size_t>> blocks;
  };

  Status spill(Part& part);

  std::array<Part, kParts> parts_;
  Fd file_;
  std::string file_name_;
  off_t file_size_ = 0;
  Status status_;
};

}  // namespace cputally::report
