// The pieces of text that pass between pbs_mom and us.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "core/usage.h"

namespace cputally::torque {

// `cput` in an epilogue's "cput=00:00:04,mem=12kb".
std::optional<Nanos> parse_cput(std::string_view resources);

// The text of the attribute <NAME flags="1">...</NAME> in a job's .JB file, or nothing.
std::string_view job_attribute(std::string_view xml, std::string_view name);

struct Allocation {
  uint32_t nodes = 0;
  uint32_t cores = 0;  // on the node asked for

  std::optional<uint32_t> known_nodes() const {
    return nodes != 0 ? std::optional(nodes) : std::nullopt;
  }
  std::optional<uint32_t> known_cores() const {
    return cores != 0 ? std::optional(cores) : std::nullopt;
  }
};

// From exec_host, "a/0-3,6+b/0+a/7", for node `number` of the job, which pbs_mom counts from 0.
Allocation parse_exec_host(std::string_view hosts, uint32_t number);

// From a node file, which has a line for each core, for the job's first node.
Allocation parse_node_file(std::string_view lines);

// "cput_user=1.500 cput_sys=0.250 cput_nodes=1", marked if it is one of several nodes' shares.
// Empty for a partial figure.
std::string resources_of(const Usage& usage, double factor, uint32_t nodes);

}  // namespace cputally::torque
