// What cputally needs the server to hold.
#pragma once

#include <array>

#include "admin/adapter.h"
#include "core/config.h"
#include "plugin/pbs/admin/server.h"

namespace cputally::pbs {

// Reads a job's figures. It runs first, before the stock hook removes the job's cgroup.
constexpr const char* kMainHook = "cputally";
// Attaches a job's tasks. It runs last, so that other hooks' CPU is not charged to the job.
constexpr const char* kLaunchHook = "cputally_launch";

struct Resource {
  const char* name;
  const char* type;
};
constexpr std::array<Resource, 3> kResources{
    {{"cput_user", "float"}, {"cput_sys", "float"}, {"cput_nodes", "long"}}};

struct Wanted {
  std::string script;
  std::string config_text;
  std::string config_origin;  // for messages
  Config config;
  bool launch_hook = true;
};

Result<Wanted> wanted_for(const admin::Context& context);

// The program that a hook's script runs.
std::string meter_of(std::string_view script);

struct Hook {
  Attributes attributes;
  std::string script;
  std::string config;
};

// What the server holds now. Empty, it stands for a server that we have never touched.
struct Present {
  Listing resources;
  std::map<std::string, Hook> hooks;
};

struct Step {
  std::string description;
  std::string directives;  // for qmgr
};

Result<std::vector<Step>> steps_between(const Present& present, const Wanted& wanted);

}  // namespace cputally::pbs
