// CPU time, and the arithmetic that keeps its two parts adding up.
#pragma once

#include <chrono>
#include <cstdint>

namespace cputally {

// 64 bits of nanoseconds hold only 208 days on 1,024 cores.
using Nanos = std::chrono::duration<__int128, std::nano>;

constexpr double to_seconds(Nanos time) { return static_cast<double>(time.count()) / 1e9; }
constexpr Nanos from_seconds(double seconds) {
  return Nanos((static_cast<__int128>(seconds * 2e9) + 1) / 2);  // to the nearest
}

struct CpuTime {
  Nanos user{};
  Nanos system{};

  constexpr Nanos total() const { return user + system; }
  constexpr CpuTime& operator+=(const CpuTime& other) {
    user += other.user;
    system += other.system;
    return *this;
  }
  friend constexpr CpuTime operator+(CpuTime a, const CpuTime& b) { return a += b; }
  friend constexpr bool operator==(const CpuTime&, const CpuTime&) = default;
};

// What a cgroup's files say. The total is exact. The weights are sampled at the timer tick, in
// whatever unit the hierarchy uses, and only their ratio is information.
struct Reading {
  Nanos total{};
  uint64_t user_weight = 0;
  uint64_t system_weight = 0;

  friend constexpr bool operator==(const Reading&, const Reading&) = default;
};

// Divides the total in the ratio of the weights. With no weight at all it is user time, as the
// kernel has it.
CpuTime split(const Reading& reading);

// `time` stretched to `total`, in the same ratio.
CpuTime stretch(const CpuTime& time, Nanos total);

// The value nearest to `next` that has its total and no part below `previous`; `previous` if the
// total has not grown.
CpuTime advance(const CpuTime& previous, const CpuTime& next);

}  // namespace cputally
