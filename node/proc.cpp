#include "node/proc.h"

#include <sys/sysmacros.h>
#include <unistd.h>

#include <array>

namespace cputally {
namespace {

bool list_has(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    if (take_until(list, ',') == word) return true;
  }
  return false;
}

bool has_other_controller(std::string_view options) {
  for (const char* controller : {"cpu", "cpuset", "memory", "blkio", "devices", "freezer", "pids",
                                 "net_cls", "net_prio", "perf_event", "hugetlb", "rdma", "misc"}) {
    if (list_has(options, controller)) return true;
  }
  return false;
}

// The mount table spells blanks and backslashes as \ooo.
std::string unescape_octal(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool escaped = text[i] == '\\' && i + 4 <= text.size() &&
                         std::from_chars(digits, digits + 3, byte, 8).ptr == digits + 3;
    out += escaped ? static_cast<char>(byte) : text[i];
    if (escaped) i += 3;
  }
  return out;
}

}  // namespace

std::vector<CgroupMount> parse_cgroup_mounts(std::string_view mountinfo) {
  std::vector<CgroupMount> mounts;
  while (!mountinfo.empty()) {
    std::string_view line = take_until(mountinfo, '\n');
    const size_t dash = line.find(" - cgroup");
    if (dash == std::string_view::npos) continue;
    std::string_view file_system = line.substr(dash + 3);
    const std::string_view type = take_until(file_system, ' ');
    take_until(file_system, ' ');  // the source
    const bool v1 = type == "cgroup" && list_has(file_system, "cpuacct");
    if (!v1 && type != "cgroup2") continue;

    take_until(line, ' ');  // the mount's id
    take_until(line, ' ');  // its parent's
    const auto major = parse_number<unsigned>(take_until(line, ':'));
    const auto minor = parse_number<unsigned>(take_until(line, ' '));
    CgroupMount mount{.version = v1 ? CgroupVersion::v1 : CgroupVersion::v2,
                      .device = makedev(major.value_or(0), minor.value_or(0)),
                      .shared = v1 && has_other_controller(file_system)};
    mount.root = unescape_octal(take_until(line, ' '));
    mount.point = unescape_octal(take_until(line, ' '));
    mount.read_only = list_has(take_until(line, ' '), "ro");
    mounts.push_back(std::move(mount));
  }
  return mounts;
}

std::optional<std::string> parse_membership(std::string_view text, CgroupVersion version) {
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    const std::string_view id = take_until(line, ':');
    const std::string_view controllers = take_until(line, ':');
    const bool wanted = version == CgroupVersion::v1 ? list_has(controllers, "cpuacct")
                                                     : id == "0" && controllers.empty();
    if (wanted && line.starts_with('/')) return std::string(line);
  }
  return std::nullopt;
}

Result<ProcessStat> parse_process_stat(std::string_view text) {
  // The command's name may hold anything, ") " included.
  const size_t name_end = text.rfind(") ");
  text.remove_prefix(name_end == std::string_view::npos ? text.size() : name_end + 2);
  std::array<std::string_view, 23> fields;  // numbered as in proc(5)
  for (size_t number = 3; number < fields.size(); ++number) fields[number] = take_until(text, ' ');

  bool is_whole = true;
  const auto count = [&](size_t number) {
    const auto value = parse_number<uint64_t>(fields[number]);
    is_whole &= value.has_value();
    return value.value_or(0);
  };
  const auto time = [&](size_t number) {
    return Nanos(std::chrono::seconds(1)) * count(number) / ::sysconf(_SC_CLK_TCK);
  };
  const ProcessStat stat{.has_exited = fields[3] == "Z",
                         .parent = static_cast<pid_t>(count(4)),
                         .own = {time(14), time(15)},
                         .waited = {time(16), time(17)},
                         .start_ticks = count(22)};
  if (!is_whole) return fail("a process's stat file is cut short or damaged");
  return stat;
}

Result<ProcessStat> read_process_stat(pid_t pid) {
  return read_proc(pid, "stat").and_then(parse_process_stat);
}

Result<std::string> read_proc(pid_t pid, std::string_view file) {
  return read_file(concat("/proc/", pid == 0 ? "self" : std::to_string(pid), '/', file), 64 << 20);
}

Result<std::string> read_boot_id() {
  return read_file("/proc/sys/kernel/random/boot_id", 64).map([](const std::string& text) {
    return std::string(trim(text));
  });
}

}  // namespace cputally
