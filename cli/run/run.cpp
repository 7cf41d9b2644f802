#include "cli/run/run.h"

#include <unistd.h>

#include "cli/exit_status.h"
#include "cli/run/summary.h"
#include "cli/run/surrounding_job.h"
#include "node/child.h"
#include "node/process_tree.h"
#include "node/transient.h"

namespace cputally::cli {
namespace {

void warn_of(const Error& error) {
  write_all(STDERR_FILENO, concat("cputally: ", printable(error.message), '\n'), "");
}

// Opened first, so that a mistyped path costs no run. Never in the place of a closed stream.
Result<Fd> open_report(const std::optional<std::string>& path) {
  const auto file =
      path ? open_file(*path, O_WRONLY | O_CREAT | O_TRUNC, AT_FDCWD, 0666) : Result<Fd>();
  if (!file) return pass(file);
  return Fd(::fcntl(path ? file->get() : STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

}  // namespace

Result<int> run_command(RunOptions options) {
  if (options.command.empty()) return wrong_usage("name a command, as in: cputally run -- make");
  const auto report = open_report(options.output);
  if (!report) return pass(report);
  const auto node = Node::open({.config_path = options.config, .state_directory = std::nullopt});
  // The site's file must not stop a user's command; one that the user named is theirs to mend.
  if (!node && options.config) return pass(node);

  std::vector<char*> arguments;
  for (std::string& word : options.command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  auto child = Child::hold({.arguments = arguments.data()});
  if (!child) return pass(child);
  Tally tally = node ? Tally(**node, make_room_for_run(**node, child->pid()), child->pid())
                     : Tally(node.error().message);
  auto job = node ? SurroundingJob::find((*node)->cgroups()) : std::nullopt;

  const auto start = std::chrono::steady_clock::now();
  const int cannot_start = child->release();
  const ChildExit ended = child->wait();
  RunSummary summary{.elapsed = std::chrono::steady_clock::now() - start, .status = ended.status};
  // With a cgroup, survivors are counted already, and there may be thousands.
  summary.figure =
      tally.end(ended.waited + (tally.has_cgroup() ? CpuTime() : time_of_descendants(::getpid())));
  if (job) {
    summary.job = job->group();
    summary.job_meanwhile = job->used_since();
  }

  if (cannot_start != 0) warn_of(fail_with(cannot_start, "cannot run ", arguments[0]).value());
  if (*report && (cannot_start == 0 || options.output)) {
    const Status written = write_all(report->get(), render_summary(summary, options.format),
                                     options.output.value_or("standard error"));
    if (!written) warn_of(written.error());
  }
  end_as(ended.status);
}

}  // namespace cputally::cli
