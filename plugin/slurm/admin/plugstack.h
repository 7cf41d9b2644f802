// Slurm's list of SPANK modules, and our place in it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "admin/installation.h"
#include "admin/site_file.h"
#include "plugin/slurm/releases.h"

namespace cputally::slurm {

struct StackLine {
  std::string keyword;  // required, optional or include
  std::string path;

  static StackLine parse(std::string_view line);

  // Whether it brings in our module, from whatever prefix.
  bool is_ours() const;
};

// The stack's file and the site's files that it includes, in the order that Slurm opens them.
Result<std::vector<admin::SiteFile>> load_stack(const std::string& path);

std::string module_path(const admin::Installation& installed);
std::string list_path(const admin::Installation& installed);  // our file that names the module

// The line for the site's plugstack.conf.
Result<std::string> stack_line(const admin::Installation& installed);

// Why Slurm `running` will not load the module at `path`, if it will not.
std::optional<std::string> mismatch(const std::string& path, std::optional<Release> running);

}  // namespace cputally::slurm
