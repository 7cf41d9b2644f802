#include "plugin/slurm/admin/plugstack.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "core/file.h"
#include "plugin/slurm/admin/site.h"

namespace cputally::slurm {
namespace {

constexpr size_t kMostStackFiles = 1000;

Status add_stack_file(const std::string& path, std::vector<admin::SiteFile>& files) {
  std::error_code missing;
  if (std::ranges::any_of(files, [&](const admin::SiteFile& known) {
        return std::filesystem::equivalent(known.path(), path, missing);
      })) {
    return {};
  }
  if (files.size() == kMostStackFiles)
    return fail(path, ": over ", files.size(), " included files");
  const auto file = admin::SiteFile::load(path);
  if (!file) return pass(file);
  files.push_back(*file);
  for (const std::string& text : file->lines()) {
    const StackLine line = StackLine::parse(text);
    if (line.keyword != "include" || line.is_ours()) continue;
    for (const std::string& included : included_files(path, line.path)) {
      if (Status added = add_stack_file(included, files); !added) return added;
    }
  }
  return {};
}

}  // namespace

StackLine StackLine::parse(std::string_view line) {
  StackLine parsed;
  std::istringstream(std::string(take_until(line, '#'))) >> parsed.keyword >> parsed.path;
  return parsed;
}

bool StackLine::is_ours() const {
  return keyword == "include" ? path.ends_with("/cputally/plugstack.conf")
                              : std::filesystem::path(path).filename() == "spank_cputally.so";
}

Result<std::vector<admin::SiteFile>> load_stack(const std::string& path) {
  std::vector<admin::SiteFile> files;
  return add_stack_file(path, files).map([&] { return std::move(files); });
}

std::string module_path(const admin::Installation& installed) {
  return installed.module_dir + "/spank_cputally.so";
}

std::string list_path(const admin::Installation& installed) {
  return installed.module_dir + "/plugstack.conf";
}

Result<std::string> stack_line(const admin::Installation& installed) {
  if (installed.module_dir.find_first_of(" \t\n#*?[\\") != std::string::npos) {
    return fail("plugstack.conf cannot name a file in ", printable(installed.module_dir),
                ": install cputally under a path without spaces, # or wildcards");
  }
  return "include " + list_path(installed);
}

std::optional<std::string> mismatch(const std::string& path, std::optional<Release> running) {
  constexpr std::string_view kMark = "built for Slurm 0x";
  const auto module = read_file(path, size_t{16} << 20);
  if (!module) return module.error().message;
  const size_t at = module->find(kMark);
  if (at == std::string::npos) return path + " is not cputally's Slurm module";
  unsigned number = 0;
  std::from_chars(module->data() + at + kMark.size(), module->data() + module->size(), number, 16);
  const Release built = Release::of(number);
  if (!running || built == *running) return std::nullopt;
  return concat(path, " was built for Slurm ", built.text(), ", and this host has ",
                running->text());
}

}  // namespace cputally::slurm
