#include "cli/report/local.h"

#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "admin/program.h"

namespace cputally::cli {
namespace {

std::string setting_or(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

// A folder that only root may enter is there too, and the user should hear why it cannot be read.
bool may_exist(const std::string& path) {
  return ::access(path.c_str(), F_OK) == 0 || errno == EACCES;
}

std::string pbs_home_folder() {
  std::string home = "/var/spool/pbs";
  const auto text = read_file(setting_or("PBS_CONF_FILE", "/etc/pbs.conf"), 1 << 20).value_or("");
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    if (trim(take_until(line, '=')) == "PBS_HOME") home = trim(line);
  }
  return setting_or("PBS_HOME", home);
}

// The accounting file, its JSON successor, and whatever they were rotated to.
std::vector<std::string> grid_engine_files() {
  const std::string common = concat(setting_or("SGE_ROOT", "/var/lib/gridengine"), '/',
                                    setting_or("SGE_CELL", "default"), "/common/");
  std::vector<std::string> files;
  for (const auto& name : list_directory(common, EntryKind::file).value_or(files)) {
    if (name.starts_with("accounting")) files.push_back(common + name);
  }
  if (may_exist(common + "accounting")) files.push_back(common + "accounting");  // may be a link
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> sacct_command(const std::string& program, const Query& query) {
  constexpr const char* kColumns =
      "--format=JobID,JobIDRaw,User,Group,Account,Partition,State,Start,End,ElapsedRaw,AllocCPUS,"
      "NNodes,NodeList,TotalCPU,UserCPU,SystemCPU,TRESUsageInTot,JobName";
  // sacct lists every job that was alive in the period; we keep those that ended in it. The unit
  // separator is in no job's name.
  const report::Moment first(std::chrono::days(2));
  const report::Moment since = std::max(query.criteria.since.value_or(first), first);
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  report::Calendar calendar;
  return {program,
          "--allusers",
          "--duplicates",
          "--parsable2",
          "--delimiter=\x1f",
          "--starttime=" + calendar.spell(std::min(since, now) - std::chrono::hours(2)),
          "--endtime=" + calendar.spell(std::max(query.criteria.until.value_or(now), first) +
                                        std::chrono::hours(2)),
          kColumns};
}

// A year of records is too much to hold, so they are read as the program prints them. Its own
// complaints go straight to standard error.
Result<report::Diagnostics> read_program(const LocalSource& source, const ReadInputs& read) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("cannot run ", source.name);
  std::vector<report::Input> inputs(1);
  inputs[0] = {source.name, Fd(ends[0])};
  Fd writing(ends[1]);

  std::vector<char*> arguments;
  arguments.reserve(source.command.size() + 1);
  for (const auto& word : source.command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  ::setenv("SLURM_TIME_FORMAT", "%s", 1);  // unlike a local time, it never comes twice
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, writing.get(), STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      ::posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return fail_with(error, "cannot run ", source.command[0]);
  writing = Fd();

  auto diagnostics = read(std::move(inputs));
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
  if (status == 0 || (!diagnostics && WIFSIGNALED(status))) return diagnostics;
  return fail(source.name, " failed; name the files to read, or another scheduler with --input");
}

}  // namespace

std::vector<LocalSource> local_sources(const Query& query) {
  std::vector<LocalSource> sources;
  for (const auto& home : {pbs_home_folder(), setting_or("PBS_SERVER_HOME", "/var/spool/torque")}) {
    const std::string folder = home + "/server_priv/accounting";
    if (may_exist(folder)) sources.push_back({folder, "pbs", {folder}});
  }
  if (auto files = grid_engine_files(); !files.empty()) {
    sources.push_back({files[0], "gridengine", files});
  }
  if (const auto program = admin::find_program("sacct")) {
    sources.push_back({"sacct", "slurm", {}, sacct_command(*program, query)});
  }
  if (const auto program = admin::find_program("condor_history")) {
    sources.push_back({"condor_history", "htcondor", {}, {*program, "-long"}});
  }
  if (const std::string folder = "/var/log/cputally"; may_exist(folder)) {
    sources.push_back({folder, "journal", {folder}});
  }
  std::erase_if(sources, [&](const LocalSource& source) {
    return !query.input.format.empty() && source.format != query.input.format;
  });
  return sources;
}

Result<report::Diagnostics> read_local(const LocalSource& source, const Query& query,
                                       const ReadInputs& read) {
  if (!source.command.empty()) return read_program(source, read);
  auto inputs = report::find_inputs(source.paths);
  if (!inputs && inputs.error().code == EACCES) {
    return fail(inputs.error().message, "; run it as root, or name a copy");
  }
  if (!inputs) return pass(inputs);
  // A log holds no run that ended after it was last written to. A journal may hold its first steps.
  std::erase_if(*inputs, [&](const report::Input& input) {
    struct stat status {};
    return source.format == "pbs" && ::stat(input.name.c_str(), &status) == 0 &&
           report::Moment(std::chrono::seconds(status.st_mtime) + std::chrono::days(1)) <
               query.criteria.since;
  });
  return read(std::move(*inputs));
}

}  // namespace cputally::cli
