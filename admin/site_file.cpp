#include "admin/site_file.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <filesystem>

#include "core/file.h"

namespace cputally::admin {
namespace {

constexpr size_t kSiteFileLimit = 16 << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

Result<std::optional<std::string>> read_if_present(const std::string& path) {
  auto content = read_file(path, kSiteFileLimit);
  if (content) return std::move(*content);
  if (content.error().code == ENOENT) return std::nullopt;
  return pass(content);
}

// Unlike realpath, also follows a link whose target is yet to be made.
std::filesystem::path behind_links(std::filesystem::path path) {
  std::error_code not_a_link;
  for (int hops = 0; hops < 40; ++hops) {
    const auto target = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

// They hold the SELinux label and the ACL, without which a daemon may not be let in.
void copy_attributes(const char* from, int to) {
  constexpr size_t kKernelLimit = 65536;
  std::string names(kKernelLimit, '\0');
  std::string value(kKernelLimit, '\0');
  names.resize(std::max<ssize_t>(::listxattr(from, names.data(), names.size()), 0));
  for (std::string_view rest = names; !rest.empty();) {
    const std::string name(take_until(rest, '\0'));
    const ssize_t size = ::getxattr(from, name.c_str(), value.data(), value.size());
    if (size >= 0) ::fsetxattr(to, name.c_str(), value.data(), size, 0);
  }
}

Status replace_in_kind(const std::string& path, std::string_view content) {
  const std::filesystem::path target = behind_links(path);
  struct stat old {};
  if (::stat(target.c_str(), &old) != 0) return fail_errno("cannot inspect ", path);
  // The leading dot and the random ending keep the draft out of a scheduler's include patterns.
  std::string draft = target.parent_path() / ".cputally-XXXXXX";
  const Fd file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return fail_errno("cannot write ", path);
  copy_attributes(target.c_str(), file.get());
  Status done = write_all(file.get(), content, path);
  if (done && (::fchown(file.get(), old.st_uid, old.st_gid) != 0 ||
               ::fchmod(file.get(), old.st_mode & ALLPERMS) != 0 || ::fsync(file.get()) != 0 ||
               ::rename(draft.c_str(), target.c_str()) != 0)) {
    done = fail_errno("cannot replace ", path);
  }
  if (!done) ::unlink(draft.c_str());
  return done;
}

Status create_with_parents(const std::string& path, std::string_view content, mode_t mode) {
  const std::filesystem::path target = behind_links(path);
  if (target.has_parent_path()) {
    if (auto made = make_directories(target.parent_path(), 0755); !made) return made;
  }
  return replace_file(target, content, mode);
}

}  // namespace

Result<SiteFile> SiteFile::load(const std::string& path) {
  const auto content = read_if_present(path);
  if (!content) return pass(content);
  SiteFile file;
  file.path_ = path;
  file.exists_ = content->has_value();
  file.original_ = content->value_or("");
  std::string_view rest = file.original_;
  if (rest.starts_with(kByteOrderMark)) file.mark_ = kByteOrderMark;
  rest.remove_prefix(file.mark_.size());
  file.last_line_open_ = !rest.empty() && !rest.ends_with('\n');
  while (!rest.empty()) {
    std::string_view line = take_until(rest, '\n');
    std::string_view ending = file.ending_;
    if (!rest.empty() || !file.last_line_open_) {
      ending = line.ends_with('\r') ? "\r\n" : "\n";
      line.remove_suffix(ending.size() - 1);
    }
    if (file.lines_.empty()) file.ending_ = ending;
    file.lines_.emplace_back(line);
    file.endings_.push_back(ending);
  }
  return file;
}

void SiteFile::insert(size_t before, std::string line) {
  lines_.insert(lines_.begin() + before, std::move(line));
  endings_.insert(endings_.begin() + before, ending_);
}

void SiteFile::erase(size_t index) {
  lines_.erase(lines_.begin() + index);
  endings_.erase(endings_.begin() + index);
}

size_t SiteFile::erase_if(const std::function<bool(std::string_view)>& unwanted) {
  const size_t before = lines_.size();
  for (size_t index = before; index-- > 0;) {
    if (unwanted(lines_[index])) erase(index);
  }
  return before - lines_.size();
}

std::string SiteFile::text() const {
  std::string text(mark_);
  for (size_t index = 0; index < lines_.size(); ++index) {
    text += lines_[index];
    if (!last_line_open_ || index + 1 < lines_.size()) text += endings_[index];
  }
  return text;
}

Status SiteFile::save() const {
  const auto now = read_if_present(path_);
  if (!now) return pass(now);
  if (now->value_or("") != original_) {
    return fail(path_, " was changed meanwhile: run the command again");
  }
  return *now ? replace_in_kind(path_, text()) : create_with_parents(path_, text(), 0644);
}

void plan_save(Plan& plan, const SiteFile& file, std::string description) {
  if (!file.edited()) return;
  plan.changes.push_back({std::move(description), [file] { return file.save(); }});
}

Status plan_content(Plan& plan, const std::string& path, std::string_view content, mode_t mode) {
  const auto now = read_if_present(path);
  if (!now) return pass(now);
  struct stat status {};
  if (*now == content && ::stat(path.c_str(), &status) == 0 &&
      (status.st_mode & ALLPERMS) == mode) {
    return {};
  }
  plan.changes.push_back({concat("write ", path), [path, text = std::string(content), mode] {
                            return create_with_parents(path, text, mode);
                          }});
  return {};
}

void plan_delete(Plan& plan, const std::string& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0 && errno == ENOENT) return;
  plan.changes.push_back({concat("delete ", path), [path]() -> Status {
                            if (::unlink(path.c_str()) != 0) return fail_errno(path);
                            return {};
                          }});
}

}  // namespace cputally::admin
