// A job's start and end on this node, as its prologue and epilogue see them.
#pragma once

#include <span>
#include <string>

#include "node/node.h"
#include "plugin/torque/program/formats.h"
#include "plugin/torque/program/run.h"

namespace cputally::torque {

struct Event {
  std::string home;
  pid_t script = 0;            // the prologue or epilogue that called us
  pid_t mom = 0;               // its parent
  uint32_t number = 0;         // of this node in the job
  std::span<char*> arguments;  // that pbs_mom gave the script
};

// `At` gives the places of the arguments, which differ between the two scripts.
template <class At>
JobInfo job_info_of(const Event& event, const Allocation& allocation) {
  return {.scheduler = kScheduler,
          .id = event.arguments[At::job],
          .user = event.arguments[At::user],
          .group = event.arguments[At::group],
          .account = event.arguments[At::account],
          .queue = event.arguments[At::queue],
          .name = event.arguments[At::name],
          .cores = allocation.known_cores(),
          .nodes = allocation.known_nodes()};
}

Status prologue(const Event& event, const Log::Sink& log);
Status epilogue(const Event& event, const Log::Sink& log);

}  // namespace cputally::torque
