// The lines of a file or pipe, compressed with gzip or not, in constant memory.
#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.h"
#include "report/scan.h"

struct gzFile_s;

namespace cputally::report {

// The exec_vnode of a job on ten thousand nodes takes about a megabyte.
constexpr size_t kLongestLine = size_t{8} << 20;

struct Line {
  std::string_view text;  // never padded; valid until the next line is asked for
  uint64_t number = 0;
  bool ended = true;  // false for a last line with no line break, which may have been cut short
};

class Lines {
 public:
  Lines(Fd file, std::string name);

  // `on_read` is told how many more bytes of the file, as it is stored, have been read.
  void report_progress(std::function<void(uint64_t)> on_read) { on_read_ = std::move(on_read); }

  // False at the end, and on a failure, which `status` then holds.
  [[gnu::always_inline]] bool next(Line& line) {
    const void* found = nullptr;
    while ((found = std::memchr(at_, '\n', end_ - at_)) == nullptr) {
      if (!refill()) return last_line(line);
    }
    const char* stop = static_cast<const char*>(found);
    line.text = cleaned({at_, stop});
    line.number = ++number_;
    line.ended = true;
    at_ = stop + 1;
    return true;
  }

  const Status& status() const { return status_; }

 private:
  // Files that were joined with cat have a byte-order mark in the middle too.
  static std::string_view cleaned(std::string_view text) {
    if (text.starts_with('\xef') && text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    while (!text.empty() && (text.back() == '\r' || text.back() == ' ')) text.remove_suffix(1);
    // A crash leaves NUL bytes where the lines before it should be.
    while (!text.empty() && (text[0] == ' ' || text[0] == '\0')) text.remove_prefix(1);
    return text;
  }

  bool refill();
  bool last_line(Line& line);

  std::string name_;
  std::function<void(uint64_t)> on_read_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
  const char* at_;
  const char* end_;
  uint64_t number_ = 0;
  uint64_t offset_ = 0;
  bool bare_returns_ = false;  // Excel for Mac ends a line with CR alone
  Status status_;
};

}  // namespace cputally::report
