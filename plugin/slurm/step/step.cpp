// One step's life in slurmstepd, as calls of the C ABI.
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "core/worker.h"
#include "cputally.h"
#include "plugin/slurm/releases.h"
#include "plugin/slurm/step/identity.h"
#include "plugin/slurm/step/record.h"
#include "plugin/slurm/step/settings.h"

namespace cputally::slurm {
namespace {

// After one call has overrun, none is waited for again: a step loses under two seconds to a hang.
constexpr std::chrono::milliseconds kPatience(1700);

// Once tasks exist, slurmstepd copies its errors, though no lesser lines, to the job's own output.
std::atomic<bool> job_sees_errors = false;

void log_line(void* /*context*/, int level, const char* line) {
  if (level == CPUTALLY_LOG_ERROR && !job_sees_errors) {
    slurm_error("cputally: %s", line);
  } else {
    slurm_info("%scputally: %s", level == CPUTALLY_LOG_ERROR ? "error: " : "", line);
  }
}

uint64_t as_nanoseconds(Nanos time) { return static_cast<uint64_t>(time.count()); }

Nanos time_of_waited_children() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return cpu_time_of(usage).total();
}

// Never destroyed once the library has hung, since the worker may yet come back to it.
class Step {
 public:
  void begin(spank_t spank);
  void enter() const;
  void attach(spank_t spank);
  void count_exit();
  void end();
  bool has_hung() const { return has_hung_; }

 private:
  void complain(const std::string& what);
  void find_record(spank_t spank);
  int open(const std::string& node_name);
  void close_if_opened_late();
  cputally_ending ending();

  // Makes a call of the library on the worker, and tells whether it gave CPUTALLY_OK.
  // Nothing in Slurm times out a hook.
  bool call(std::function<int()> function);

  std::optional<Worker> worker_;
  const SiteSettings site_ = SiteSettings::of_this_process();
  Identity identity_;
  std::optional<Record> record_;
  uint32_t exited_tasks_ = 0;
  bool has_forked_ = false;
  bool is_sampled_last_ = false;
  bool is_active_ = false;
  bool has_hung_ = false;
  bool has_hung_opening_ = false;
  bool has_complained_ = false;

  // Written on the worker.
  std::atomic<bool> has_opened_ = false;
  cputally_node* node_ = nullptr;
  cputally_job* job_ = nullptr;
  cputally_settings settings_{.size = sizeof settings_};
  cputally_usage usage_{.size = sizeof usage_};
  int status_ = CPUTALLY_OK;
  std::string error_;
};

void Step::complain(const std::string& what) {
  if (std::exchange(has_complained_, true)) return;
  log_line(nullptr, CPUTALLY_LOG_ERROR, printable(what + "; Slurm's own figures stand").c_str());
}

bool Step::call(std::function<int()> function) {
  if (!is_active_) return false;
  if (!worker_) worker_.emplace();
  const Status ran = worker_->run(
      [this, function = std::move(function)] {
        status_ = function();
        if (status_ != CPUTALLY_OK) error_ = cputally_last_error();
      },
      kPatience);
  if (!ran) {
    is_active_ = false;
    has_hung_ = ran.error().code == ETIMEDOUT;
    complain("the library " + ran.error().message);
    return false;
  }
  if (status_ != CPUTALLY_OK && status_ != CPUTALLY_NOT_HERE && status_ != CPUTALLY_UNSEEN) {
    complain(error_);
  }
  return status_ == CPUTALLY_OK;
}

void Step::begin(spank_t spank) {
  if (const uint32_t version = cputally_abi_version(); version != CPUTALLY_ABI_VERSION) {
    return complain(concat("the library has ABI version ", version, " and the module needs ",
                           CPUTALLY_ABI_VERSION, ": install both from one build"));
  }
  const auto identity = identify(spank);
  if (!identity) return complain(identity.error().message);
  identity_ = *identity;

  // This is slurmstepd's own environment, which it does not share with the job.
  const char* node_name = std::getenv("SLURMD_NODENAME");
  is_active_ = true;
  is_active_ = call([this, name = std::string(node_name != nullptr ? node_name : "")] {
    const int status = open(name);
    has_opened_ = true;
    return status;
  });
  has_hung_opening_ = has_hung_;
  if (is_active_) find_record(spank);
  // Before the fork slurmstepd changes user a dozen times, and each time wakes every thread. But a
  // contained hook can start no thread that has our descriptors.
  if (!site_.contains_hooks) worker_.reset();
}

int Step::open(const std::string& node_name) {
  const cputally_options options{
      .size = sizeof options, .node_name = node_name.c_str(), .log = log_line};
  // Slurm tells no module of a requeue; the keeper is what tells one run from the next.
  const cputally_job_info info{.size = sizeof info,
                               .flags = CPUTALLY_JOB_NUMERIC_OWNER,
                               .scheduler = "slurm",
                               .id = identity_.job.c_str(),
                               .step = identity_.step.c_str(),
                               .user = identity_.user.c_str(),
                               .group = identity_.group.c_str(),
                               .cores = identity_.cpus,
                               .keeper_pid = ::getpid()};
  int status = cputally_open(&options, &node_);
  if (status == CPUTALLY_OK) status = cputally_get_settings(node_, &settings_);
  if (status == CPUTALLY_OK) status = cputally_job_open(node_, &info, &job_);
  if (status == CPUTALLY_OK && !site_.makes_cgroups && identity_.step != "extern") {
    cputally_job_prepare(job_);
  }
  return status;
}

// Or its empty cgroup would pass for the step's. The late worker cannot do it, since slurmstepd may
// be the job's user by then; in the hooks that call this it is root.
void Step::close_if_opened_late() {
  if (!has_hung_opening_ || !has_opened_) return;
  has_hung_opening_ = false;
  Worker().run([this] { cputally_job_close(job_); }, std::chrono::milliseconds(200));
}

void Step::find_record(spank_t spank) {
  // Slurm loads no module that was built for another release.
  constexpr Release kRelease = Release::of(SLURM_VERSION_NUMBER);
  if (!kRelease.is_checked() && settings_.slurm_unchecked_releases == 0) {
    return complain(concat("Slurm ", kRelease.text(), " is not a release that this cputally was ",
                           "checked against: upgrade it, or set slurm_unchecked_releases"));
  }
  const auto record = Accounting::of_this_process().and_then(
      [&](const Accounting& accounting) { return Record::find(spank, accounting); });
  if (record) {
    record_ = *record;
  } else if (settings_.correct_totals != 0) {
    complain(record.error().message);
  }
}

void Step::enter() const {
  if (is_active_) cputally_job_enter(job_);
}

void Step::attach(spank_t spank) {
  job_sees_errors = has_forked_ = true;
  if (!site_.contains_hooks) close_if_opened_late();
  // The extern step has no task. It is measured only if Slurm has made it a cgroup.
  pid_t task = 0;
  if (spank_get_item(spank, S_TASK_PID, &task) != ESPANK_SUCCESS) return;
  call([this, task] { return cputally_job_attach(job_, task); });
}

// On v1, Slurm removes its cgroup between the last task's exit and the step's end.
void Step::count_exit() {
  if (++exited_tasks_ != identity_.tasks || !site_.makes_cgroups) return;
  is_sampled_last_ = call([this] {
    return cputally_job_borrowed(job_) != 0 ? cputally_job_sample(job_, &usage_) : CPUTALLY_UNSEEN;
  });
}

cputally_ending Step::ending() {
  cputally_ending ending{.size = sizeof ending,
                         .flags = is_sampled_last_ ? CPUTALLY_SAMPLED_LAST : 0,
                         .tasks = identity_.step == "extern" ? 0 : identity_.tasks};
  if (!record_) return ending;
  const auto theirs = record_->read();
  if (!theirs) {
    complain(theirs.error().message);
    record_.reset();
    return ending;
  }
  ending.flags |= CPUTALLY_HAS_PARTS;
  ending.user_ns = as_nanoseconds(theirs->user);
  ending.system_ns = as_nanoseconds(theirs->system);
  ending.rounding_ns =
      as_nanoseconds(rounding_of(theirs->total(), time_of_waited_children(), identity_.tasks));
  return ending;
}

void Step::end() {
  close_if_opened_late();
  if (!is_active_) return;
  bool is_recorded = false;
  if (has_forked_ &&
      call([this, given = ending()] { return cputally_job_end(job_, &given, &usage_); }) &&
      usage_.quality == CPUTALLY_FINAL && record_ && settings_.correct_totals != 0) {
    const Status written = record_->write({Nanos(usage_.user_ns), Nanos(usage_.system_ns)});
    if (!written) complain(written.error().message);
    is_recorded = written.has_value();
  }
  has_complained_ |=
      is_recorded;  // the library reports a journal that hangs, and our figure stands
  call([this, is_recorded] {
    if (is_recorded) cputally_job_recorded(job_);
    cputally_job_close(job_);
    cputally_close(node_);
    return CPUTALLY_OK;
  });
}

Step* this_step = nullptr;

void handle(spank_t spank, step_event event) {
  if (event == STEP_BEGINS) this_step = new Step;
  if (this_step == nullptr) return;
  switch (event) {
    case STEP_BEGINS:
      return this_step->begin(spank);
    case TASK_BEGINS:
      return this_step->enter();
    case TASK_IS_FORKED:
      return this_step->attach(spank);
    case TASK_HAS_EXITED:
      return this_step->count_exit();
    case STEP_ENDS:
      this_step->end();
      if (!this_step->has_hung()) delete std::exchange(this_step, nullptr);
  }
}

}  // namespace
}  // namespace cputally::slurm

void cputally_on_step_event(spank_t spank, step_event event) {
  using namespace cputally::slurm;
  try {
    handle(spank, event);
  } catch (const std::exception& exception) {
    this_step = nullptr;
    slurm_info("error: cputally: %s; Slurm's own figures stand", exception.what());
  }
}
