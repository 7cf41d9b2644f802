// PBS's events as calls to the C ABI. The answers go to the hook on standard output, as lines of
// tab-separated fields:
//   log JOB TEXT            for MoM's log
//   fault JOB TEXT          the same, where it means that PBS's own figures stand
//   set JOB NAME=VALUE...   for the job's resources_used
//   closing                 all values are sent, and the journal may now take a second
#pragma once

#include <cputally.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace cputally::pbs {

// What MoM knows of a job on this node at its end.
struct MomView {
  std::optional<uint32_t> tasks;
  std::optional<uint64_t> cput_seconds;  // scaled by $cputmult
  bool can_record = false;               // our resources are defined
};

void answer(std::string_view kind, std::string_view job, std::string_view text);

class Meter {
 public:
  Meter() = default;
  Meter(const Meter&) = delete;
  ~Meter();

  // False if this node is left out, or after a fault, which is answered.
  bool open(const char* node_name, const char* config_path, double cputmult);

  void attach(const cputally_job_info& info, std::span<const int32_t> pids);
  void sample(const cputally_job_info& info);
  void end(const cputally_job_info& info, const MomView& mom);
  void sweep();

 private:
  using Job = std::unique_ptr<cputally_job, decltype(&cputally_job_close)>;

  bool succeeded(int status) const;
  Job open_job(const cputally_job_info& info);
  double factor_for(cputally_job* job) const;

  cputally_node* node_ = nullptr;
  cputally_settings settings_{.size = sizeof(cputally_settings)};
  double cputmult_ = 1;
  const char* job_id_ = "";
};

}  // namespace cputally::pbs
