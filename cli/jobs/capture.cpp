#include "cli/jobs/capture.h"

#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>

#include "admin/program.h"
#include "node/discovery.h"
#include "node/occupants.h"

namespace cputally::cli {
namespace {

constexpr int kDeepestCapture = 16;

Status copy_counters(int root, const std::string& path, const std::string& into, int depth) {
  const auto children = list_directory(path, EntryKind::directory, root);
  if (!children) return depth > 0 ? Status() : pass(children);  // it may have just been removed
  const std::string copy = concat(into, '/', path);
  if (Status made = make_directories(path == "." ? into : copy, 0755); !made) return made;
  for (const char* name : {"cpu.stat", "cpuacct.usage", "cpuacct.stat", "cpuset.cpus"}) {
    const auto content = read_file(concat(path, '/', name), 65536, root);
    Status saved = content ? replace_file(concat(copy, '/', name), *content, 0644) : Status();
    if (!saved) return saved;
  }
  // Whether a group has processes of its own matters to non-job time; which they are does not.
  if (const auto none = read_file(path + "/cgroup.procs", 0, root);
      !none && none.error().code == EFBIG) {
    if (Status saved = replace_file(copy + "/cgroup.procs", "0\n", 0644); !saved) return saved;
  }
  for (const std::string& child : *children) {
    if (depth == kDeepestCapture) break;
    // Reading the leaf that holds a job's processes could skew its final split.
    if (child.starts_with("run-") && path.find("cputally") != std::string::npos) continue;
    // A copy cannot show that a slot stands idle.
    const auto job = match_job(layouts_in(path), path, child);
    if (job && job->layout->is_reused() && !is_populated(root, job->path)) continue;
    Status copied = copy_counters(root, child_path(path, child), into, depth + 1);
    if (!copied) return copied;
  }
  return {};
}

Status copy_hierarchies(Cgroups& cgroups, const std::string& into) {
  const Hierarchy* v1 = cgroups.get(CgroupVersion::v1);
  if (const Hierarchy* v2 = cgroups.get(CgroupVersion::v2)) {
    Status copied = copy_counters(v2->root(), ".", v1 != nullptr ? into + "/unified" : into, 0);
    if (!copied) return copied;
  }
  if (v1 == nullptr) return {};
  for (const Controller& controller : controllers_beside(cgroups)) {
    Status copied =
        copy_counters(controller.root.get(), ".", concat(into, '/', controller.name), 0);
    if (!copied) return copied;
  }
  const char* name = cgroups.cpuacct_is_shared() ? "/cpu,cpuacct" : "/cpuacct";
  return copy_counters(v1->root(), ".", into + name, 0);
}

}  // namespace

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

Result<std::string> ScratchDirectory::make() {
  std::string path = std::filesystem::temp_directory_path() / "cputally-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) return fail_errno("cannot create ", path);
  return path_ = path;
}

Status check_replaceable(const std::string& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode)) return {};
  return fail(path, " is not a plain file; name one that may be replaced");
}

Status save_capture(Cgroups& cgroups, const std::string& remarks, const std::string& path) {
  ScratchDirectory scratch;
  const auto directory = check_replaceable(path).and_then([&] { return scratch.make(); });
  if (!directory) return pass(directory);
  // One level down, so that unpacking does not give its target the scratch directory's mode.
  const std::string copy = *directory + "/copy";
  return make_directories(copy, 0755)
      .and_then([&] { return copy_hierarchies(cgroups, copy); })
      .and_then([&] { return replace_file(copy + "/doctor.txt", remarks, 0644); })
      .and_then([&] {
        return admin::output_of(
            {{"tar", path.ends_with(".tar") ? "-cf" : "-czf", "-", "-C", copy, "."}});
      })
      .and_then([&](const std::string& archive) { return replace_file(path, archive, 0644); });
}

Result<std::optional<std::string>> unpacked_root(const std::optional<std::string>& given,
                                                 ScratchDirectory& scratch) {
  std::error_code unknown;
  if (!given || !std::filesystem::is_regular_file(*given, unknown)) return given;
  const auto directory = scratch.make();
  if (!directory) return pass(directory);
  // A path that starts with a slash is never taken for another host's, whatever colons it has.
  const auto unpacked = admin::output_of({{"tar", "-xf", std::filesystem::absolute(*given), "-C",
                                           *directory, "--no-same-owner", "--no-overwrite-dir"}});
  if (!unpacked) {
    return fail(*given,
                " is neither a directory nor a tar archive of one: ", unpacked.error().message);
  }
  return *directory;
}

}  // namespace cputally::cli
