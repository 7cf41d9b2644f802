#include "report/lines.h"

#include <zlib.h>

#include <utility>

namespace cputally::report {
namespace {

// Small at first, for the many files that are opened only to see what they hold. The usual size
// stays in the processor's cache between the kernel's copy and our reading.
constexpr size_t kFirstRead = size_t{16} << 10;
constexpr size_t kUsualRead = size_t{128} << 10;

// What to do with a file that begins with `start`, if it is of a kind that we do not read.
std::string_view foreign_kind(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kKinds{{
      {"\xff\xfe", "UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8"},
      {"\xfe\xff", "UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8"},
      {"\xfd\x37zXZ", "compressed with xz; pipe it in through xzcat"},
      {"BZh91AY", "compressed with bzip2; pipe it in through bzcat"},
      {"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it in through zstdcat"},
      {"PK\3\4"sv, "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
  }};
  for (const auto& [magic, advice] : kKinds) {
    if (start.starts_with(magic)) return advice;
  }
  if (start.size() > 262 && start.substr(257, 5) == "ustar") return "a tar archive; unpack it";
  return {};
}

}  // namespace

Lines::Lines(Fd file, std::string name)
    : name_(std::move(name)),
      file_(::gzdopen(::fcntl(file.get(), F_DUPFD_CLOEXEC, 0), "rb"), ::gzclose_r),
      buffer_(kFirstRead),
      at_(buffer_.data()),
      end_(at_) {
  if (!file_) status_ = fail_errno("cannot read ", name_);
}

bool Lines::refill() {
  if (!status_) return false;
  const size_t kept = end_ - at_;
  if (kept > kLongestLine) {
    status_ = fail(name_, ':', number_ + 1, ": line longer than the limit of ", kLongestLine >> 20,
                   " MiB; is this an accounting file?");
    return false;
  }
  const bool first = number_ == 0 && kept == 0;
  std::memmove(buffer_.data(), at_, kept);
  if (!first) {
    buffer_.resize(std::min(std::max({buffer_.size(), kUsualRead, 2 * kept}), kLongestLine + 1));
  }
  at_ = buffer_.data();
  end_ = at_ + kept;
  const int count =
      ::gzread(file_.get(), buffer_.data() + kept, static_cast<unsigned>(buffer_.size() - kept));
  if (count <= 0) {
    int code = Z_OK;
    ::gzerror(file_.get(), &code);
    if (code == Z_ERRNO) {
      status_ = fail_errno("cannot read ", name_);
    } else if (code != Z_OK) {
      status_ = fail(name_, ": the gzip data is ", code == Z_BUF_ERROR ? "cut short" : "damaged",
                     "; to count what is left, pipe it in through zcat");
    }
    return false;
  }
  end_ += count;
  if (const auto kind = first ? foreign_kind({at_, end_}) : ""; !kind.empty()) {
    status_ = fail(name_, ": ", kind);
    return false;
  }
  if (const std::string_view start(at_, end_); first) {
    bare_returns_ = start.find('\n') == start.npos && start.find('\r') != start.npos;
  }
  if (bare_returns_) std::replace(buffer_.data() + kept, buffer_.data() + kept + count, '\r', '\n');
  const z_off_t offset = ::gzoffset(file_.get());  // negative on a pipe
  if (on_read_) on_read_(offset < 0 ? count : offset - std::exchange(offset_, offset));
  return true;
}

bool Lines::last_line(Line& line) {
  if (!status_ || at_ == end_) return false;
  line = {cleaned({at_, end_}), ++number_, false};
  at_ = end_;
  return true;
}

}  // namespace cputally::report
