// A node's cgroup counters as a tar archive: `doctor --capture` writes it, `--cgroup-root` reads
// it.
#pragma once

#include <optional>
#include <string>

#include "node/cgroups.h"

namespace cputally::cli {

// `remarks` goes in beside the counters, as doctor.txt.
Status save_capture(Cgroups& cgroups, const std::string& remarks, const std::string& path);

// A directory of our own that goes, with all in it, when this does.
class ScratchDirectory {
 public:
  ScratchDirectory() = default;
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  Result<std::string> make();

 private:
  std::string path_;
};

// The directory that `--cgroup-root` means. An archive is unpacked into `scratch`.
Result<std::optional<std::string>> unpacked_root(const std::optional<std::string>& given,
                                                 ScratchDirectory& scratch);

// Renaming over a device or a link would break it for everyone.
Status check_replaceable(const std::string& path);

}  // namespace cputally::cli
