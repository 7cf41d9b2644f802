// The C ABI: it checks arguments, translates, and lets no exception through.
#pragma GCC visibility push(default)
#include "cputally.h"
#pragma GCC visibility pop

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <mutex>

#include "node/job.h"
#include "node/sweep.h"

struct cputally_node {
  std::unique_ptr<cputally::Node> node;
};

struct cputally_job {
  std::unique_ptr<cputally::Job> job;
  std::mutex mutex;
};

namespace cputally {
namespace {

thread_local std::array<char, 1024> last_error;

int report(int status, std::string_view message) noexcept {
  const size_t length = message.copy(last_error.data(), last_error.size() - 1);
  last_error[length] = '\0';
  return status;
}

int report(const Error& error) {
  return report(error.code == Node::kBadConfig ? CPUTALLY_BAD_CONFIG
                : error.code == Job::kUnseen   ? CPUTALLY_UNSEEN
                                               : CPUTALLY_FAILED,
                printable(error.message));
}

int invalid() noexcept {
  return report(CPUTALLY_INVALID, "an argument is NULL, out of range, or has no size set");
}

// A cancelled thread would unwind through here with a lock held, and abort the daemon.
template <class Work>
int barrier(Work work) noexcept {
  int cancel_state = 0;
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  int status = CPUTALLY_FAILED;
  try {
    status = work();
  } catch (const std::exception& exception) {
    report(status, exception.what());
  } catch (...) {
    report(status, "unknown exception");
  }
  ::pthread_setcancelstate(cancel_state, nullptr);
  return status;
}

template <class Work>
int with_job(cputally_job* handle, Work work) noexcept {
  if (handle == nullptr) return invalid();
  return barrier([&] {
    const std::scoped_lock lock(handle->mutex);
    return work(*handle->job);
  });
}

// Every struct still has the size of its first release. When one grows, older callers' will be
// shorter, and the missing members must read as zero.
template <class Struct>
bool is_whole(const Struct* given) {
  return given != nullptr && given->size >= sizeof(Struct);
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::optional<uint32_t> count_of(uint32_t count) {
  return count != 0 ? std::optional(count) : std::nullopt;
}

int deliver(const Result<Usage>& usage, cputally_usage& out) {
  if (!usage) return report(usage.error());
  if (usage->time.total().count() > std::numeric_limits<uint64_t>::max()) {
    return report(CPUTALLY_FAILED, "the job's time does not fit 64 bits of nanoseconds");
  }
  static_assert(static_cast<int>(Quality::final) == CPUTALLY_FINAL &&
                static_cast<int>(Quality::partial) == CPUTALLY_PARTIAL);
  out.quality = static_cast<uint32_t>(usage->quality);
  out.user_ns = static_cast<uint64_t>(usage->time.user.count());
  out.system_ns = static_cast<uint64_t>(usage->time.system.count());
  return CPUTALLY_OK;
}

NodeOptions translate(const cputally_options& given) {
  NodeOptions options{.name = text_of(given.node_name)};
  if (given.config_path != nullptr) options.config_path = given.config_path;
  if (given.log != nullptr) {
    static_assert(static_cast<int>(LogLevel::debug) == CPUTALLY_LOG_DEBUG);
    options.log = [log = given.log, context = given.log_context](LogLevel level,
                                                                 const std::string& line) {
      log(context, static_cast<int>(level), line.c_str());
    };
  }
  return options;
}

JobSpec translate(const cputally_job_info& given) {
  return {.info = {.scheduler = text_of(given.scheduler),
                   .id = text_of(given.id),
                   .step = text_of(given.step),
                   .run = text_of(given.run),
                   .user = text_of(given.user),
                   .group = text_of(given.group),
                   .account = text_of(given.account),
                   .queue = text_of(given.queue),
                   .name = text_of(given.name),
                   .cores = count_of(given.cores),
                   .nodes = count_of(given.nodes),
                   .has_numeric_owner = (given.flags & CPUTALLY_JOB_NUMERIC_OWNER) != 0},
          .keeper_pid = given.keeper_pid,
          .keeper_path = text_of(given.keeper_path),
          .is_one_task = (given.flags & CPUTALLY_JOB_ONE_TASK) != 0};
}

Ending translate(const cputally_ending& given) {
  Ending ending{.scheduler = {.rounding = Nanos(given.rounding_ns)},
                .sampled_last = (given.flags & CPUTALLY_SAMPLED_LAST) != 0,
                .tasks = given.tasks};
  if ((given.flags & CPUTALLY_HAS_TOTAL) != 0) ending.scheduler.total = Nanos(given.total_ns);
  if ((given.flags & CPUTALLY_HAS_PARTS) != 0) {
    ending.scheduler.parts = CpuTime{Nanos(given.user_ns), Nanos(given.system_ns)};
    ending.scheduler.total = ending.scheduler.parts->total();
  }
  if (given.cpu_factor > 0) ending.cpu_factor = given.cpu_factor;
  return ending;
}

}  // namespace
}  // namespace cputally

using namespace cputally;

uint32_t cputally_abi_version() { return CPUTALLY_ABI_VERSION; }

const char* cputally_last_error() { return last_error.data(); }

int cputally_open(const cputally_options* options, cputally_node** node) {
  if (node == nullptr) return invalid();
  *node = nullptr;
  if (options != nullptr && !is_whole(options)) return invalid();
  return barrier([&] {
    auto opened = Node::open(options != nullptr ? translate(*options) : NodeOptions());
    if (!opened) return report(opened.error());
    if (!(*opened)->is_included()) {
      return report(CPUTALLY_NOT_HERE, "this node is not among the configured hosts");
    }
    *node = new cputally_node{std::move(*opened)};
    return CPUTALLY_OK;
  });
}

void cputally_close(cputally_node* node) {
  barrier([&] {
    delete node;
    return CPUTALLY_OK;
  });
}

int cputally_get_settings(const cputally_node* node, cputally_settings* settings) {
  if (node == nullptr || !is_whole(settings)) return invalid();
  const Config& config = node->node->config();
  settings->correct_totals = config.correct_totals;
  settings->interval_seconds = static_cast<uint32_t>(config.interval.count());
  settings->slurm_unchecked_releases = config.slurm_unchecked_releases;
  settings->cpu_factor = config.cpu_factor.value_or(0);
  return CPUTALLY_OK;
}

int cputally_job_open(cputally_node* node, const cputally_job_info* info, cputally_job** job) {
  if (job == nullptr) return invalid();
  *job = nullptr;
  if (node == nullptr || !is_whole(info) || info->keeper_pid < 0) return invalid();
  return barrier([&] {
    auto opened = Job::open(*node->node, translate(*info));
    if (!opened && opened.error().code == EINVAL) {
      return report(CPUTALLY_INVALID, opened.error().message);
    }
    if (!opened) return report(opened.error());
    *job = new cputally_job{std::move(*opened)};
    return CPUTALLY_OK;
  });
}

void cputally_job_prepare(cputally_job* job) {
  with_job(job, [](Job& life) {
    life.prepare();
    return CPUTALLY_OK;
  });
}

// Without the lock, which a thread that the child does not have may hold.
void cputally_job_enter(const cputally_job* job) {
  barrier([&] {
    if (job != nullptr) job->job->enter();
    return CPUTALLY_OK;
  });
}

int cputally_job_attach(cputally_job* job, int32_t pid) {
  if (pid <= 0) return invalid();
  return with_job(job, [&](Job& life) {
    const Status attached = life.attach(pid);
    return attached ? CPUTALLY_OK : report(attached.error());
  });
}

int cputally_job_borrowed(cputally_job* job) {
  bool borrowed = false;
  with_job(job, [&](Job& life) {
    borrowed = life.is_in_scheduler_cgroup();
    return CPUTALLY_OK;
  });
  return borrowed ? 1 : 0;
}

int cputally_job_sample(cputally_job* job, cputally_usage* usage) {
  if (!is_whole(usage)) return invalid();
  return with_job(job, [&](Job& life) { return deliver(life.sample(), *usage); });
}

int cputally_job_end(cputally_job* job, const cputally_ending* ending, cputally_usage* usage) {
  if (!is_whole(usage) || (ending != nullptr && !is_whole(ending))) return invalid();
  return with_job(job, [&](Job& life) {
    return deliver(life.end(ending != nullptr ? translate(*ending) : Ending()), *usage);
  });
}

void cputally_job_recorded(cputally_job* job) {
  with_job(job, [](Job& life) {
    life.mark_recorded();
    return CPUTALLY_OK;
  });
}

void cputally_job_close(cputally_job* job) {
  barrier([&] {
    const std::unique_ptr<cputally_job> owned(job);
    if (owned) owned->job->close();
    return CPUTALLY_OK;
  });
}

int cputally_sweep(cputally_node* node) {
  if (node == nullptr) return invalid();
  return barrier([&] {
    const Status swept = sweep(*node->node);
    return swept ? CPUTALLY_OK : report(swept.error());
  });
}
