#include "core/worker.h"

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <tuple>
#include <utility>

namespace cputally {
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

// The default is `ulimit -s`, which on clusters can be gigabytes.
constexpr size_t kStackSize = size_t{1} << 20;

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
      // Woken under the lock, the caller would only go back to sleep on it.
      lock.unlock();
      changed.notify_all();
      lock.lock();
    }
  }
};

Worker::Worker() : desk_(std::make_shared<Desk>()) {}

Status Worker::start() {
  using Share = std::shared_ptr<Desk>;
  const auto serve = [](void* share) -> void* {
    const std::unique_ptr<Share> desk(static_cast<Share*>(share));
    (*desk)->serve();
    return nullptr;
  };
  auto share = std::make_unique<Share>(desk_);
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, kStackSize);
  // The thread inherits the mask, so none of the host's signals is ever handled on it.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const int code = ::pthread_create(&thread, &attributes, serve, share.get());
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  ::pthread_attr_destroy(&attributes);
  if (code != 0) return fail_with(code, "could not be given a thread");
  std::ignore = share.release();
  thread_ = thread;
  return {};
}

Worker::~Worker() {
  if (!thread_) return;
  {
    const std::scoped_lock lock(desk_->mutex);
    desk_->is_closed = true;
  }
  desk_->changed.notify_all();
  is_stuck_ ? ::pthread_detach(*thread_) : ::pthread_join(*thread_, nullptr);
}

Status Worker::run(std::function<void()> work, std::chrono::milliseconds patience) {
  if (!is_stuck_) {
    {
      const std::scoped_lock lock(desk_->mutex);
      desk_->work = std::move(work);
    }
    desk_->changed.notify_all();
    if (Status started = thread_ ? Status() : start(); !started) return started;
    std::unique_lock lock(desk_->mutex);
    if (desk_->changed.wait_for(lock, patience, [&] { return desk_->outcome.has_value(); })) {
      return std::exchange(desk_->outcome, std::nullopt).value_or(Status());
    }
    desk_->work = nullptr;
    is_stuck_ = true;
  }
  return Failure(Error{concat("did not answer within ", patience.count(), " ms"), ETIMEDOUT});
}

}  // namespace cputally
