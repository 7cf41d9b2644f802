#include "plugin/torque/program/run.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "plugin/torque/common/mom_config.h"
#include "plugin/torque/common/protocol.h"

namespace cputally::torque {
namespace {

constexpr std::string_view kRunVersion = "1";

// A sister saves a job only after its prologues, which may take five minutes each.
constexpr time_t kLongestPrologues = 600;

bool mom_has(const std::string& job, const Run& run) {
  // pbs_mom writes JOB.BD, removes JOB.JB, and only then links the one to the other.
  const std::string draft = std::filesystem::path(run.job_file).replace_extension("BD");
  for (const std::string& path : {run.job_file, draft, run.job_file}) {
    if (Keeper{.path = path}.is_alive()) return true;
  }
  struct stat file {};
  return !run.is_first_node() && ::stat(run_path(job).c_str(), &file) == 0 &&
         ::time(nullptr) - file.st_mtime < kLongestPrologues;
}

}  // namespace

std::string run_path(const std::string& job) { return concat(kRunDirectory, '/', job); }

std::string Run::text() const {
  return concat(program, '\n', home, '\n', kRunVersion, '\n', job_file, '\n', shell, '\n',
                shell_parent, '\n', nodes, '\n', int{has_ticket}, '\n', int{is_recorded}, '\n',
                result ? *result + '\n' : "");
}

std::optional<Run> Run::parse(std::string_view text) {
  if (!text.ends_with('\n')) return std::nullopt;
  const auto line = [&] { return take_until(text, '\n'); };
  Run run;
  run.program = line();
  run.home = line();
  if (line() != kRunVersion) return std::nullopt;
  run.job_file = line();
  const auto shell = parse_number<pid_t>(line());
  const auto shell_parent = parse_number<pid_t>(line());
  const auto nodes = parse_number<uint32_t>(line());
  const auto has_ticket = parse_number<int>(line());
  const auto is_recorded = parse_number<int>(line());
  if (!shell || !shell_parent || !nodes || !has_ticket || !is_recorded) return std::nullopt;
  run.shell = *shell;
  run.shell_parent = *shell_parent;
  run.nodes = *nodes;
  run.has_ticket = *has_ticket != 0;
  run.is_recorded = *is_recorded != 0;
  if (!text.empty()) run.result = line();
  return run;
}

Result<Run> Run::load(const std::string& job) {
  const auto text = read_file(run_path(job), 1 << 16);
  if (!text) return pass(text);
  auto run = parse(*text);
  if (!run) return fail(run_path(job), " is damaged, or from another release");
  return std::move(*run);
}

Status Run::save(const std::string& job) const {
  return make_directories(kRunDirectory, 0755).and_then([&] {
    return replace_file(run_path(job), text(), 0644);
  });
}

void forget_run(const std::string& job) {
  ::unlink(run_path(job).c_str());
  join::withdraw(ticket_of(job));
}

void sweep_runs() {
  const auto jobs = list_directory(kRunDirectory, EntryKind::file);
  if (!jobs) return;
  for (const std::string& job : *jobs) {
    if (job.starts_with('.')) continue;
    const auto run = Run::load(job);
    if (run && !mom_has(job, *run)) forget_run(job);
  }
}

bool missed_tasks(const std::string& job, const Run& run) {
  // The shell passes through the starter unless pbs_mom has not reread its configuration.
  return run.has_ticket &&
         (join::missed(ticket_of(job)) || (run.is_first_node() && !join::entered(ticket_of(job))));
}

// With cgroups of its own, Torque ignores $cputmult.
double torques_factor(const Run& run) {
  return run.has_ticket ? MomConfig::of(run.home).cputmult() : 1;
}

}  // namespace cputally::torque
