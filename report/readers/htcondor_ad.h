// The attributes of an HTCondor job ad that a report needs.
#pragma once

#include <string>

#include "report/reader.h"

namespace cputally::report {

// clang-format off
enum class AdKey {
  other, cluster, proc, global_id, status, owner, user, group, accounting_group, project,
  batch_name, command, host, request_cpus, provisioned_cpus, max_hosts, queued, first_start,
  last_start, completed, entered_status, starts, our_start, our_quality, wall, last_wall,
  committed, last_user, last_system, all_user, all_system, our_user, our_system, count
};
inline constexpr Names<AdKey> kAdKeys = [] () consteval {
  using enum AdKey;
  return Names<AdKey>{
      {"ClusterId", cluster}, {"ProcId", proc}, {"GlobalJobId", global_id}, {"JobStatus", status},
      {"Owner", owner}, {"User", user}, {"AcctGroup", group}, {"AccountingGroup", accounting_group},
      {"ProjectName", project}, {"JobBatchName", batch_name}, {"Cmd", command},
      {"LastRemoteHost", host}, {"RequestCpus", request_cpus},
      {"CpusProvisioned", provisioned_cpus}, {"MaxHosts", max_hosts}, {"QDate", queued},
      {"JobStartDate", first_start}, {"JobCurrentStartDate", last_start},
      {"CompletionDate", completed}, {"EnteredCurrentStatus", entered_status},
      {"NumJobStarts", starts}, {"RemoteWallClockTime", wall},
      {"LastRemoteWallClockTime", last_wall}, {"CommittedTime", committed},
      {"RemoteUserCpu", last_user}, {"RemoteSysCpu", last_system},
      {"CumulativeRemoteUserCpu", all_user}, {"CumulativeRemoteSysCpu", all_system},
      {"CpuTallyStartDate", our_start}, {"CpuTallyQuality", our_quality},
      {"CpuTallyUserSeconds", our_user}, {"CpuTallySystemSeconds", our_system}};
}();
// clang-format on

class Ad {
 public:
  void set(AdKey key, std::string_view value, uint64_t line) {
    if (present_ == 0) first_line_ = line;
    present_ |= bit(key);
    places_[key] = {text_.size(), value.size()};
    text_ += value;
  }

  std::string_view operator[](AdKey key) const {
    if ((present_ & bit(key)) == 0) return {};
    return {text_.data() + places_[key].first, places_[key].second};
  }

  static constexpr uint64_t bit(AdKey key) { return uint64_t{1} << static_cast<int>(key); }
  // One bit for each attribute that it has.
  uint64_t present() const { return present_; }
  uint64_t first_line() const { return first_line_; }

  void absorb(const Ad& more);
  void clear() {
    present_ = 0;
    text_.clear();
  }

  // Hands on the job that it describes, and clears it.
  void deliver(ReaderOutput& output);

 private:
  uint64_t present_ = 0;
  uint64_t first_line_ = 0;
  ByName<AdKey, std::pair<size_t, size_t>> places_;
  std::string text_;
};

}  // namespace cputally::report
