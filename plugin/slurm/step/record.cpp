#include "plugin/slurm/step/record.h"

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace cputally::slurm {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::chrono::seconds;
using Words = std::vector<uintptr_t>;

// The same in every release from 22.05 to 26.05.
struct SpankHandle {
  int magic;
  uintptr_t plugin;
  int phase;
  uintptr_t step;
};
constexpr int kSpankMagic = 0x00a5a500;
constexpr uintptr_t kBlockMagic = 0x42;  // xmalloc puts it and the size before every block
constexpr int kRusageData = 2;           // JOBACCT_DATA_RUSAGE
constexpr int kMemoryData = 8;           // JOBACCT_DATA_TOT_RSS
constexpr size_t kCpuResource = 0;       // TRES_ARRAY_CPU, in milliseconds
constexpr size_t kMemoryResource = 1;    // TRES_ARRAY_MEM
constexpr uint64_t kUnset = UINT64_MAX;  // INFINITE64
constexpr size_t kLargestBlock = 1 << 16;

// Through the kernel, so that a bad address is an error and no crash.
bool copy_from(uintptr_t address, void* into, size_t size) {
  const iovec local{into, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  return ::process_vm_readv(::getpid(), &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

template <class Value>
std::optional<Value> value_at(uintptr_t address) {
  Value value;
  return copy_from(address, &value, sizeof value) ? std::optional(value) : std::nullopt;
}

// The content of the xmalloc block at `address`; nothing if there is none, or none of `length`
// words.
Words block_at(uintptr_t address, std::optional<size_t> length = std::nullopt) {
  if (address < kLargestBlock || address % sizeof address != 0) return {};
  const auto header = value_at<std::array<uintptr_t, 2>>(address - 2 * sizeof address);
  if (!header || (*header)[0] != kBlockMagic || (*header)[1] > kLargestBlock) return {};
  Words words(((*header)[1] + sizeof address - 1) / sizeof address);
  const bool fits = length.value_or(words.size()) == words.size();
  return fits && copy_from(address, words.data(), (*header)[1]) ? words : Words();
}

// Word for word the same, but for pointers to arrays that are themselves the same.
bool are_twins(const Words& ours, const Words& theirs) {
  return std::ranges::equal(ours, theirs, [](uintptr_t our, uintptr_t their) {
    if (our == their) return true;
    const Words array = block_at(our);
    return !array.empty() && array == block_at(their);
  });
}

auto fresh_record(const Accounting& accounting) {
  return std::unique_ptr<void, void (*)(void*)>(accounting.create(nullptr), accounting.destroy);
}

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

time_t whole_seconds(Nanos time) { return std::chrono::floor<seconds>(time).count(); }

suseconds_t odd_microseconds(Nanos time) {
  return std::chrono::floor<microseconds>(time % seconds(1)).count();
}

}  // namespace

Result<Accounting> Accounting::of_this_process() {
  Accounting found{};
  const auto resolve = []<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(::dlsym(RTLD_DEFAULT, name));
    return function != nullptr;
  };
  if (resolve(found.create, "jobacctinfo_create") &&
      resolve(found.destroy, "jobacctinfo_destroy") &&
      resolve(found.setinfo, "jobacctinfo_setinfo") &&
      resolve(found.getinfo, "jobacctinfo_getinfo") &&
      resolve(found.aggregate, "jobacctinfo_aggregate")) {
    return found;
  }
  return fail("this slurmstepd does not export Slurm's jobacctinfo functions");
}

Result<Record> Record::find(const void* spank, const Accounting& accounting) {
  const auto twin = fresh_record(accounting);
  if (!twin) return Failure(Error{"JobAcctGatherType gives the step no record", ENOENT});
  const Words fresh = block_at(address_of(twin.get()));
  const auto handle = value_at<SpankHandle>(address_of(spank));
  const Words step = handle && handle->magic == kSpankMagic ? block_at(handle->step) : Words();

  std::vector<Record> found;
  for (size_t i = 0; i < step.size() && !fresh.empty(); ++i) {
    // A stale pointer may lead to the very memory that the twin was given.
    if (step[i] == address_of(twin.get()) || !are_twins(fresh, block_at(step[i], fresh.size())))
      continue;
    found.push_back({accounting, handle->step + i * sizeof step[i], step[i]});
  }
  if (found.size() == 1) return found.front();
  return fail("cannot identify the step's accounting record (", found.size(), " candidates)");
}

Result<CpuTime> Record::read() const {
  rusage usage{};
  if (value_at<uintptr_t>(member_) != address_ || block_at(address_).empty() ||
      accounting_.getinfo(pointer(), kRusageData, &usage, 0) != 0) {
    return fail("the step's accounting record has moved");
  }
  return cpu_time_of(usage);
}

// setinfo overwrites the microseconds but can only raise the seconds, so those are changed by
// adding a second record that holds the difference, which wraps around if it is negative.
void Record::set_times(const CpuTime& old, const CpuTime& time) const {
  rusage fractions{.ru_utime = {0, odd_microseconds(time.user)},
                   .ru_stime = {0, odd_microseconds(time.system)}};
  rusage change{.ru_utime = {whole_seconds(time.user) - whole_seconds(old.user), 0},
                .ru_stime = {whole_seconds(time.system) - whole_seconds(old.system), 0}};
  const auto difference = fresh_record(accounting_);
  if (!difference) return;
  accounting_.setinfo(pointer(), kRusageData, &fractions, 0);
  accounting_.setinfo(difference.get(), kRusageData, &change, 0);
  accounting_.aggregate(pointer(), difference.get());
}

// What sacct shows as AveCPU and TRESUsageInTot. No function sets it, but one sets its neighbour,
// and so shows which member is their array.
void Record::set_cpu_resource(Nanos total) const {
  const auto marked = fresh_record(accounting_);
  uint64_t mark = 0x6370757461;
  if (!marked || accounting_.setinfo(marked.get(), kMemoryData, &mark, 0) != 0) return;
  const Words members = block_at(address_of(marked.get()));
  const Words ours = block_at(address_);
  for (size_t i = 0; i < members.size() && ours.size() == members.size(); ++i) {
    const Words array = block_at(members[i]);
    if (array.size() <= kMemoryResource || array[kMemoryResource] != mark) continue;
    if (array[kCpuResource] != kUnset || block_at(ours[i]).size() != array.size()) return;
    reinterpret_cast<uint64_t*>(ours[i])[kCpuResource] =
        std::chrono::floor<milliseconds>(total).count();
    return;
  }
}

Status Record::write(const CpuTime& time) const {
  const CpuTime wanted{time.user - time.user % microseconds(1),
                       time.system - time.system % microseconds(1)};
  const auto old = read();
  if (!old) return pass(old);
  set_times(*old, wanted);
  if (const CpuTime got = read().value_or(*old); got != wanted) {
    set_times(got, *old);
    return fail("the step's accounting record did not take the figure");
  }
  set_cpu_resource(wanted.total());
  return {};
}

Nanos rounding_of(Nanos recorded, Nanos waited, uint32_t tasks) {
  const Nanos from_polls = std::max(recorded - waited, Nanos(0));
  return std::min({from_polls, waited, Nanos(seconds(2)) * tasks});
}

}  // namespace cputally::slurm
