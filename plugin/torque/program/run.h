// What the prologue leaves for the plug-in and the epilogue: one file per job in kRunDirectory.
#pragma once

#include <optional>
#include <string>

#include "node/job.h"
#include "plugin/join/ticket.h"

namespace cputally::torque {

constexpr const char* kScheduler = "torque";

struct Run {
  std::string program;
  std::string home;
  std::string job_file;     // pbs_mom's, JOB.JB
  pid_t shell = 0;          // on the job's first node only
  pid_t shell_parent = 0;   // pbs_mom, or in an interactive job its child that serves the terminal
  uint32_t nodes = 0;       // known on the first node
  bool has_ticket = false;  // otherwise the cgroup is Torque's
  bool is_recorded = false;
  std::optional<std::string> result;  // the epilogue's, for a plug-in that is called after it

  bool is_first_node() const { return shell != 0; }

  std::string text() const;
  static std::optional<Run> parse(std::string_view text);

  // Fails with ENOENT for a job that is not measured.
  static Result<Run> load(const std::string& job);
  Status save(const std::string& job) const;
};

// It exists while the job lives, which pbs_mom's own files do not quite.
std::string run_path(const std::string& job);

inline join::Key ticket_of(const std::string& job) { return {kScheduler, job}; }

// Removes the job's file and ticket.
void forget_run(const std::string& job);

// The same for every job that pbs_mom no longer has.
void sweep_runs();

// Whether the starter failed to get a task into the cgroup of a job that has ended.
bool missed_tasks(const std::string& job, const Run& run);

// The factor that this node's `cput` gets.
double torques_factor(const Run& run);

// The factor for our figures.
inline double factor_for(const Node& node, const Run& run) {
  return node.config().cpu_factor.value_or(torques_factor(run));
}

}  // namespace cputally::torque
