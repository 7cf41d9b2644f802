#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "node/child.h"
#include "plugin/htcondor/class_ad.h"
#include "plugin/htcondor/names.h"
#include "plugin/htcondor/stub/roles.h"
#include "plugin/htcondor/stub/tally_process.h"

namespace cputally::htcondor {
namespace {

using std::chrono::milliseconds;

// With the starter's stand-in, a job waits two seconds at most for a tally that hangs.
constexpr milliseconds kPatienceAtStart{600};
constexpr milliseconds kPatienceInAll{1400};
constexpr milliseconds kPatienceWithStarter{200};

constexpr const char* kWrapperErrorFile = "_CONDOR_WRAPPER_ERROR_FILE";

class WrappedJob {
 public:
  WrappedJob(const std::string& folder, char** argv)
      : tally_path_(folder + kTallyFile),
        site_wrapper_(link_target(folder + kSiteWrapperFile)),
        arguments_(site_wrapper_ ? argv : argv + 1) {
    if (site_wrapper_) {
      arguments_[0] = site_wrapper_->data();
    } else {
      ::unsetenv(kWrapperErrorFile);  // a job without a wrapper does not have it
    }
  }

  // As if there were no stub.
  [[noreturn]] void become() {
    ::execv(arguments_[0], arguments_);
    const int code = errno;
    report_not_started(code);
    ::_exit(exit_code_for(code));
  }

  [[noreturn]] void run() {
    if (!chirp_) become();  // no figure could be delivered
    if (!is_placed()) become();
    auto child = Child::hold(
        {.arguments = arguments_, .search = false, .own_session = ::getsid(0) == ::getpid()});
    if (!child) {
      report_not_measured(child.error(), after(kPatienceInAll));
      become();
    }
    // Second, because condor_ssh_to_job looks for a container beneath our first child.
    auto tally = TallyProcess::start({tally_path_, kJobRole, concat(child->pid())});
    const Deadline began = after({});
    Outcome outcome{.began_unready = !tally || !tally->hear(began + kPatienceAtStart)};
    const auto patience =
        kPatienceInAll - std::min<Deadline::duration>(after({}) - began, kPatienceAtStart);

    const int not_started = child->release();
    const ChildExit ended = child->wait();
    if (WIFSIGNALED(ended.status) && WCOREDUMP(ended.status)) rename_core(child->pid());

    outcome.user_microseconds = static_cast<int64_t>(ended.waited.user.count() / 1000);
    outcome.system_microseconds = static_cast<int64_t>(ended.waited.system.count() / 1000);
    outcome.milliseconds_left = std::chrono::floor<milliseconds>(patience).count();
    if (tally) tally->tell(&outcome, sizeof outcome);
    const Deadline deadline = after(patience);
    const Status finished = tally ? tally->finish(deadline) : pass(tally);
    if (not_started != 0) {
      report_not_started(not_started);
    } else if (!finished) {
      report_not_measured(finished.error(), deadline + kPatienceWithStarter);
    }
    end_as(ended.status);
  }

 private:
  // On cgroup v1 the starter of 23.9 moves us into the job's cgroups only after it has started us,
  // and a child forked before that would escape the job's limits. It has one thread, so it has
  // moved us once it answers.
  bool is_placed() {
    return ::access("/sys/fs/cgroup/cpu,cpuacct", F_OK) != 0 ||
           chirp_->set({}, after(kPatienceInAll));
  }

  // The starter looks for core.PID by the pid that it knows, which is ours.
  static void rename_core(pid_t child) {
    std::rename(concat("core.", child).c_str(), concat("core.", ::getpid()).c_str());
  }

  void report_not_measured(const Error& error, Deadline deadline) {
    chirp_->set(without_figure(read_job_ad(), "not measured: " + error.message), deadline);
  }

  // Without us, a job whose program cannot be run is held, and one whose wrapper cannot is
  // requeued.
  void report_not_started(int code) {
    const std::string message =
        fail_with(code, "Failed to execute '", arguments_[0], '\'').value().message;
    if (site_wrapper_) {
      replace_file(variable(kWrapperErrorFile), message, 0644);
      return;
    }
    write_all(STDERR_FILENO, message + '\n', "");
    if (!chirp_) return;
    const std::string ad = read_job_ad();
    Attributes attributes = without_figure(ad, message);
    attributes.push_back({kFailedStartDate, start_date_in(ad)});
    chirp_->set(attributes, after(kPatienceInAll));
  }

  std::string tally_path_;
  std::optional<std::string> site_wrapper_;
  char** arguments_;
  Result<Chirp> chirp_ = Chirp::of_this_job();
};

// The starter wraps the sshd of condor_ssh_to_job too, while the job is running.
bool is_ssh_session(std::string_view program) {
  return program.ends_with("/sshd") && !variable("_CONDOR_JOB_PIDS").empty();
}

}  // namespace

void wrap_job(const std::string& folder, char** argv) {
  const bool is_beside_job = is_ssh_session(argv[1]);
  WrappedJob job(folder, argv);
  if (is_beside_job) job.become();
  job.run();
}

}  // namespace cputally::htcondor
