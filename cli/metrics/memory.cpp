#include "cli/metrics/memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace cputally::cli {
namespace {

constexpr std::string_view kMemoryMark = "# last ";

// Counters that are read one after another, or that count ticks, disagree by less than this.
constexpr std::chrono::seconds kCounterSlack{1};

template <size_t N>
std::optional<std::array<Nanos, N>> parse_nanos(std::string_view line) {
  constexpr __int128 kBeyondAnyCounter = __int128{1} << 96;
  std::array<Nanos, N> values;
  for (Nanos& value : values) {
    const auto number = parse_number<__int128>(take_until(line, ' '));
    if (!number || *number > kBeyondAnyCounter || *number < -kBeyondAnyCounter) return std::nullopt;
    value = Nanos(*number);
  }
  return values;
}

}  // namespace

MetricsMemory::MetricsMemory(std::string_view text, std::string boot_id)
    : boot_id_(std::move(boot_id)) {
  if (take_until(text, '\n') != concat(kMemoryMark, "boot ", boot_id_)) return;
  while (text.starts_with(kMemoryMark)) {
    std::string_view line = take_until(text, '\n').substr(kMemoryMark.size());
    const std::string_view key = take_until(line, ' ');
    if (const auto identity = parse_number<uint64_t>(key)) {
      if (const auto time = parse_nanos<2>(line)) {
        earlier_jobs_[*identity] = {(*time)[0], (*time)[1]};
      }
    } else if (const auto node = parse_nanos<4>(line); node && key == "node") {
      non_job_ = NonJob{(*node)[0], (*node)[1], (*node)[2], (*node)[3]};
    }
  }
}

CpuTime MetricsMemory::job_time(uint64_t identity, const CpuTime& now) {
  const auto earlier = earlier_jobs_.find(identity);
  const bool goes_on = earlier != earlier_jobs_.end() && earlier->second.total() <= now.total();
  const CpuTime time = goes_on ? advance(earlier->second, now) : now;
  fmt::format_to(std::back_inserter(job_lines_), "{}{} {} {}\n", kMemoryMark, identity,
                 time.user.count(), time.system.count());
  return time;
}

std::optional<Nanos> MetricsMemory::non_job_time(const NodeUse& now) {
  if (!now.machine || !now.jobs) {
    if (non_job_) non_job_->jobs = Nanos(-1);
    return std::nullopt;
  }
  const Nanos difference = *now.machine - *now.jobs;
  NonJob next{.machine = *now.machine, .jobs = *now.jobs};
  if (non_job_ && non_job_->machine <= next.machine) {
    const Nanos jobs_gain = next.jobs - non_job_->jobs;
    const bool is_continuous = non_job_->jobs >= Nanos{} && jobs_gain >= -kCounterSlack &&
                               jobs_gain <= next.machine - non_job_->machine + kCounterSlack;
    next.published = non_job_->published;
    next.discount = is_continuous ? non_job_->discount : difference - next.published;
  }
  next.published = std::max(next.published, difference - next.discount);
  non_job_ = next;
  return next.published;
}

std::string MetricsMemory::encode() const {
  std::string out = concat(kMemoryMark, "boot ", boot_id_, '\n');
  if (non_job_) {
    out +=
        fmt::format("{}node {} {} {} {}\n", kMemoryMark, non_job_->published.count(),
                    non_job_->machine.count(), non_job_->jobs.count(), non_job_->discount.count());
  }
  return out + job_lines_;
}

}  // namespace cputally::cli
