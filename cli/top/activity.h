// What the jobs are doing now, from one sweep to the next, as the rows that `top` shows.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "node/live_job.h"

namespace cputally::cli {

constexpr size_t kHistoryLength = 16;
// Cores used in each of the latest intervals, the newest last; NaN for unknown.
using History = std::array<float, kHistoryLength>;

struct BusyCores {
  double user = 0;
  double system = 0;

  double total() const { return user + system; }
};

// A job, or a group of them.
struct TopRow {
  std::string_view label;
  std::string_view owner;
  std::string_view queue;
  std::string_view name;
  size_t jobs = 1;
  std::optional<uint32_t> cores;
  std::optional<BusyCores> busy;
  std::optional<Nanos> total;
  bool is_partial = false;
  History history;

  bool is_idle() const;
  bool is_over() const;
  bool is_in_kernel() const;
};

enum class TopSort { use, system, total, cores, job, user };
constexpr std::array<std::string_view, 6> kTopSortNames{"use",   "system", "total",
                                                        "cores", "job",    "user"};
enum class TopGroup { none, user, queue };
constexpr std::array<std::string_view, 3> kTopGroupNames{"none", "user", "queue"};

struct TopView {
  TopSort sort = TopSort::use;
  bool reverse = false;
  TopGroup group = TopGroup::none;
  std::optional<std::string> user;
};

class Activity {
 public:
  void observe(const std::vector<const LiveJob*>& jobs, std::chrono::steady_clock::time_point now);

  // One row for each job of that user, or of all. They point into the jobs last observed.
  std::vector<TopRow> rows(const std::optional<std::string>& user) const;

 private:
  struct Track {
    std::optional<CpuTime> time;
    std::optional<BusyCores> busy;
    History history;
    bool is_present = false;
  };

  std::unordered_map<uint64_t, Track> tracks_;
  std::vector<std::pair<const LiveJob*, const Track*>> jobs_;
  std::chrono::steady_clock::time_point last_;
};

// Groups and sorts the jobs' rows.
std::vector<TopRow> arrange(std::vector<TopRow> jobs, const TopView& view);

}  // namespace cputally::cli
