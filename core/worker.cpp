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

// The default is `ulimit -s`, which on clusters can be gigabytes. The host's thread-local variables
// come out of it too.
constexpr size_t kStackSize = size_t{4} << 20;

}  // namespace

// The thread allocates and frees nothing itself while it is wanted, for glibc would map it an
// arena.
struct Worker::Desk {
  std::mutex mutex;
  std::condition_variable changed;
  std::function<void()> work;
  bool has_work = false;
  Status outcome;
  bool is_closed = false;
  bool is_abandoned = false;  // the thread owns the desk

  static void* serve(void* argument) {
    Desk& desk = *static_cast<Desk*>(argument);
    std::unique_lock lock(desk.mutex);
    for (;;) {
      desk.changed.wait(lock, [&] { return desk.has_work || desk.is_closed; });
      if (!desk.has_work) break;
      lock.unlock();
      Status status = attempt(desk.work);
      lock.lock();
      desk.outcome = std::move(status);
      desk.has_work = false;
      // Woken under the lock, the caller would only go back to sleep on it.
      lock.unlock();
      desk.changed.notify_all();
      lock.lock();
    }
    const std::unique_ptr<Desk> owned(desk.is_abandoned ? &desk : nullptr);
    lock.unlock();
    return nullptr;
  }
};

Worker::Worker() : desk_(std::make_unique<Desk>()) {}

Status Worker::start() {
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, kStackSize);
  // The thread inherits the mask, so none of the host's signals is ever handled on it.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const int code = ::pthread_create(&thread, &attributes, Desk::serve, desk_.get());
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  ::pthread_attr_destroy(&attributes);
  if (code != 0) return fail_with(code, "could not be given a thread");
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
  ::pthread_join(*thread_, nullptr);
}

Status Worker::run(std::function<void()> work, std::chrono::milliseconds patience) {
  if (desk_) {
    {
      const std::scoped_lock lock(desk_->mutex);
      desk_->work = std::move(work);
      desk_->has_work = true;
    }
    desk_->changed.notify_all();
    if (Status started = thread_ ? Status() : start(); !started) return started;
    std::unique_lock lock(desk_->mutex);
    if (desk_->changed.wait_for(lock, patience, [&] { return !desk_->has_work; })) {
      return std::move(desk_->outcome);
    }
    desk_->is_closed = desk_->is_abandoned = true;
    std::ignore = desk_.release();
    ::pthread_detach(*std::exchange(thread_, std::nullopt));
  }
  return Failure(Error{concat("did not answer within ", patience.count(), " ms"), ETIMEDOUT});
}

}  // namespace cputally
