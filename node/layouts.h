// Which cgroup is whose job. Each scheduler's way of naming them is a row in layouts.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cputally {

enum class IdForm {
  number,    // 123
  sluid,     // Slurm 26.05's s5K1KKYAYG5D00, which does not tell the job's number
  pbs,       // 123, 123.server, 123[4].server
  pbs_full,  // as pbs, with the server's name
  systemd,   // PREFIX-123\x5b4\x5d.server.slice, inside PREFIX.slice
  slot,      // HTCondor's EXECUTE-DIRECTORY_slot1_2@host, reused by the slot's next job
  own,       // SCHEDULER-JOB
};

struct Layout {
  std::string_view scheduler;  // empty for our own groups, whose names tell it
  // An fnmatch pattern for the last one or two names above a job. Null for any directory that
  // lies directly in the root.
  const char* parent;
  std::string_view prefix;  // of a job's directory, before its id
  IdForm id;
  std::string_view step_prefix;  // of a step's directory; empty if there are none
  std::string_view step_tasks;   // beneath a step, the directory without the scheduler's daemon

  bool is_ours() const { return id == IdForm::own; }
  bool is_reused() const { return id == IdForm::slot; }
};

// A job's cgroup.
struct JobGroup {
  const Layout* layout = nullptr;
  std::string scheduler;
  std::string id;
  std::string path;
  uint64_t inode = 0;  // known after a walk

  friend bool operator==(const JobGroup&, const JobGroup&) = default;
};

// The uid that the path of the job's cgroup spells out, in a layout that has one.
std::optional<uint32_t> owner_in_path(const JobGroup& group);

// Whether the group is named for job `id`. PBS may leave the server's name out.
bool names_job(const JobGroup& group, std::string_view id);

// A step's cgroup.
struct StepGroup {
  std::string step;
  std::string path;
};

// The layouts whose jobs may lie directly in the directory `parent`, as a set of bits.
using LayoutSet = unsigned;
LayoutSet layouts_in(const std::string& parent);

// The job whose cgroup is `name` in `parent`.
std::optional<JobGroup> match_job(LayoutSet layouts, const std::string& parent,
                                  std::string_view name);

// The step whose directory is `name` in the job's cgroup.
std::optional<StepGroup> match_step(const JobGroup& job, std::string_view name);

// The innermost job of that scheduler (of any, if empty) that `path` lies in, and the step.
struct Enclosing {
  JobGroup job;
  std::optional<StepGroup> step;
};
std::optional<Enclosing> enclosing_job(std::string_view path, std::string_view scheduler = {});

// Any text as one harmless file name, and back.
std::string escape_name(std::string_view text);
std::string unescape_name(std::string_view name, std::string_view mark = "%");

}  // namespace cputally
