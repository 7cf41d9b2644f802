#include "plugin/pbs/meter/meter.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/file.h"

namespace cputally::pbs {
namespace {

// How far MoM's total may lie above the truth. It rounds each of four counters of every living
// process to whole seconds, which at worst doubles them.
double rounding_ns(double total_ns, uint64_t processes) {
  return std::min(total_ns / 2, 2e9 * static_cast<double>(processes));
}

long long scaled_milliseconds(uint64_t nanos, double factor) {
  const auto halves = static_cast<long long>(static_cast<double>(nanos) * factor / 5e5);
  return (halves + 1) / 2;  // llround would load libm
}

std::string parts_of(const cputally_usage& usage, double factor) {
  return concat("cput_user=", scaled_milliseconds(usage.user_ns, factor),
                "e-3\tcput_sys=", scaled_milliseconds(usage.system_ns, factor), "e-3");
}

}  // namespace

void answer(std::string_view kind, std::string_view job, std::string_view text) {
  // If the hook has stopped listening, there is nobody left to tell.
  static_cast<void>(write_all(STDOUT_FILENO, concat(kind, '\t', job, '\t', text, '\n'), "answer"));
}

Meter::~Meter() {
  if (node_ != nullptr) cputally_close(node_);
}

bool Meter::succeeded(int status) const {
  if (status != CPUTALLY_OK && status != CPUTALLY_NOT_HERE) {
    answer("fault", job_id_, cputally_last_error());
  }
  return status == CPUTALLY_OK;
}

bool Meter::open(const char* node_name, const char* config_path, double cputmult) {
  if (const uint32_t version = cputally_abi_version(); version != CPUTALLY_ABI_VERSION) {
    answer("fault", "",
           concat("libcputally has ABI version ", version, ", not ", CPUTALLY_ABI_VERSION,
                  ": install one release of cputally on this node"));
    return false;
  }
  cputmult_ = cputmult;
  const cputally_options options{
      .size = sizeof options,
      .config_path = config_path,
      .node_name = node_name,
      .log = [](void* meter, int /*level*/,
                const char* line) { answer("log", static_cast<Meter*>(meter)->job_id_, line); },
      .log_context = this};
  return succeeded(cputally_open(&options, &node_)) &&
         succeeded(cputally_get_settings(node_, &settings_));
}

Meter::Job Meter::open_job(const cputally_job_info& info) {
  job_id_ = info.id;
  cputally_job* job = nullptr;
  return {succeeded(cputally_job_open(node_, &info, &job)) ? job : nullptr, cputally_job_close};
}

// Where the stock cgroups hook has the job, it writes cput last, and ignores $cputmult.
double Meter::factor_for(cputally_job* job) const {
  if (settings_.cpu_factor > 0) return settings_.cpu_factor;
  return cputally_job_borrowed(job) != 0 ? 1 : cputmult_;
}

void Meter::attach(const cputally_job_info& info, std::span<const int32_t> pids) {
  const Job job = open_job(info);
  for (const int32_t pid : pids) {
    if (!job || (::kill(pid, 0) == 0 && !succeeded(cputally_job_attach(job.get(), pid)))) return;
  }
}

// Says nothing of a job that cannot be read: its epilogue will, once.
void Meter::sample(const cputally_job_info& info) {
  const Job job = open_job(info);
  cputally_usage usage{.size = sizeof usage};
  if (job && cputally_job_sample(job.get(), &usage) == CPUTALLY_OK &&
      usage.quality != CPUTALLY_PARTIAL) {
    answer("set", info.id, parts_of(usage, factor_for(job.get())));
  }
}

void Meter::end(const cputally_job_info& info, const MomView& mom) {
  const Job job = open_job(info);
  if (!job) return;
  const double factor = factor_for(job.get());
  // Beside the stock hook, cput is either MoM's, scaled, or that hook's, unscaled.
  const double scale = cputally_job_borrowed(job.get()) != 0 ? std::max(cputmult_, 1.0) : cputmult_;
  const double theirs = static_cast<double>(mom.cput_seconds.value_or(0)) * 1e9 / scale;
  const uint32_t tasks = mom.tasks.value_or(0);
  const cputally_ending ending{
      .size = sizeof ending,
      .flags = mom.cput_seconds ? CPUTALLY_HAS_TOTAL : 0,
      .total_ns = static_cast<uint64_t>(theirs),
      .rounding_ns = static_cast<uint64_t>(rounding_ns(theirs, uint64_t{info.cores} + tasks)),
      .cpu_factor = factor,
      .tasks = tasks};

  cputally_usage usage{.size = sizeof usage};
  const int status = cputally_job_end(job.get(), &ending, &usage);
  if (status == CPUTALLY_UNSEEN && mom.tasks == 0U && ending.total_ns == 0) {
    if (mom.can_record) answer("set", info.id, "cput_user=0\tcput_sys=0\tcput_nodes=1");
  } else if (succeeded(status) && usage.quality == CPUTALLY_FINAL && mom.can_record) {
    const long long cput =
        (scaled_milliseconds(usage.user_ns + usage.system_ns, factor) + 500) / 1000;
    answer("set", info.id,
           concat(parts_of(usage, factor), "\tcput_nodes=1",
                  settings_.correct_totals != 0 ? concat("\tcput=", cput) : ""));
    cputally_job_recorded(job.get());
  }
  answer("closing", "", "");
}

void Meter::sweep() {
  job_id_ = "";
  answer("closing", "", "");
  if (cputally_sweep(node_) != CPUTALLY_OK) answer("log", "", cputally_last_error());
}

}  // namespace cputally::pbs
