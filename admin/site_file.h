// Editing a configuration file that belongs to the site.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "admin/plan.h"

namespace cputally::admin {

// A text file as lines. Whatever is not edited is written back byte for byte, a byte order mark
// and a missing last line ending included; new lines end as the file's first does.
class SiteFile {
 public:
  // A file that does not exist is empty.
  static Result<SiteFile> load(const std::string& path);

  const std::string& path() const { return path_; }
  bool exists() const { return exists_; }
  const std::vector<std::string>& lines() const { return lines_; }  // without their endings

  void insert(size_t before, std::string line);
  void append(std::string line) { insert(lines_.size(), std::move(line)); }
  void replace(size_t index, std::string line) { lines_.at(index) = std::move(line); }
  void erase(size_t index);
  size_t erase_if(const std::function<bool(std::string_view)>& unwanted);

  std::string text() const;
  bool edited() const { return text() != original_; }

  // Atomic. Keeps the mode, owner and extended attributes, and writes through a symbolic link. A
  // new file gets mode 0644. Refuses if someone else has changed the file since `load`.
  Status save() const;

 private:
  std::string path_;
  bool exists_ = false;
  std::string original_;
  std::string_view mark_;
  std::string_view ending_ = "\n";
  bool last_line_open_ = false;
  std::vector<std::string> lines_;
  std::vector<std::string_view> endings_;
};

// Each of these adds a change to `plan`, unless it is already so.
void plan_save(Plan& plan, const SiteFile& file, std::string description);
Status plan_content(Plan& plan, const std::string& path, std::string_view content, mode_t mode);
void plan_delete(Plan& plan, const std::string& path);

}  // namespace cputally::admin
