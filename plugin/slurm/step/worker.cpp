#include "plugin/slurm/step/worker.h"

#include <condition_variable>
#include <csignal>
#include <mutex>

namespace cputally::slurm {
namespace {

Status attempt(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const std::exception& exception) {
    return fail("threw an exception (", exception.what(), ")");
  } catch (...) {
    return fail("threw an exception");
  }
}

// A new thread inherits the mask, so none of slurmstepd's signals is ever handled on ours.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~SignalsBlocked() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

struct Worker::Desk {
  std::mutex mutex;
  std::condition_variable changed;
  std::function<void()> work;
  std::optional<Status> outcome;
  bool is_closed = false;

  void serve() {
    for (std::unique_lock lock(mutex);;) {
      changed.wait(lock, [&] { return work || is_closed; });
      if (is_closed) return;
      const auto taken = std::exchange(work, nullptr);
      lock.unlock();
      Status status = attempt(taken);
      lock.lock();
      outcome = std::move(status);
      changed.notify_all();
    }
  }
};

Worker::Worker() : desk_(std::make_shared<Desk>()) {
  const SignalsBlocked blocked;
  thread_ = std::thread([desk = desk_] { desk->serve(); });
}

Worker::~Worker() {
  {
    const std::scoped_lock lock(desk_->mutex);
    desk_->is_closed = true;
  }
  desk_->changed.notify_all();
  is_stuck_ ? thread_.detach() : thread_.join();
}

Status Worker::run(std::function<void()> work, std::chrono::milliseconds patience) {
  if (!is_stuck_) {
    std::unique_lock lock(desk_->mutex);
    desk_->work = std::move(work);
    desk_->changed.notify_all();
    if (desk_->changed.wait_for(lock, patience, [&] { return desk_->outcome.has_value(); })) {
      return std::exchange(desk_->outcome, std::nullopt).value_or(Status());
    }
    desk_->work = nullptr;
    is_stuck_ = true;
  }
  return Failure(Error{concat("did not answer within ", patience.count(), " ms"), ETIMEDOUT});
}

}  // namespace cputally::slurm
