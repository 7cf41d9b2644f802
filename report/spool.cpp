#include "report/spool.h"

#include <unistd.h>

#include <cstdlib>
#include <utility>

namespace cputally::report {
namespace {

constexpr size_t kSpoolBlock = size_t{32} << 10;

}  // namespace

void Spool::add(uint64_t hash, std::string_view entry) {
  Part& part = parts_[hash % kParts];
  if (part.tail.size() + entry.size() > kSpoolBlock) {
    if (status_) status_ = spill(part);
    part.tail.clear();
  }
  if (part.tail.size() > kSpoolBlock / 16) part.tail.reserve(kSpoolBlock);
  part.tail += entry;
}

Status Spool::spill(Part& part) {
  if (!file_) {
    const char* chosen = std::getenv("TMPDIR");
    const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
    file_name_ = concat("a temporary file in ", folder, " (TMPDIR chooses another folder)");
    std::string path = folder + "/cputally-XXXXXX";
    file_ = Fd(::mkostemp(path.data(), O_CLOEXEC));
    if (!file_) return fail_errno("cannot create ", file_name_);
    ::unlink(path.c_str());
  }
  part.blocks.emplace_back(file_size_, part.tail.size());
  file_size_ += static_cast<off_t>(part.tail.size());
  return write_all(file_.get(), part.tail, file_name_);
}

Status Spool::take(size_t part, std::string& entries) {
  if (!status_) return status_;
  const Part taken = std::exchange(parts_[part], {});
  size_t size = taken.tail.size();
  for (const auto& block : taken.blocks) size += block.second;
  entries.clear();
  entries.resize(size);
  char* to = entries.data();
  for (const auto& [offset, length] : taken.blocks) {
    if (::pread(file_.get(), to, length, offset) != static_cast<ssize_t>(length)) {
      return fail_errno("cannot read back ", file_name_);
    }
    to += length;
  }
  taken.tail.copy(to, taken.tail.size());
  return {};
}

}  // namespace cputally::report
