// A job's start and end on this node, as its prologue and epilogue see them.
#pragma once

#include <span>
#include <string>

#include "node/node.h"

namespace cputally::torque {

struct Event {
  std::string home;
  pid_t script = 0;            // the prologue or epilogue that called us
  pid_t mom = 0;               // its parent
  uint32_t number = 0;         // of this node in the job
  std::span<char*> arguments;  // that pbs_mom gave the script
};

Status prologue(const Event& event, const Log::Sink& log);
Status epilogue(const Event& event, const Log::Sink& log);

}  // namespace cputally::torque
