// The names under which Grid Engine knows our load values.
#pragma once

#include <string>
#include <vector>

namespace cputally::gridengine {

constexpr std::string_view kComplexPrefix = "cputally_";

// `period` is an index into Load::kPeriods.
std::string non_job_complex(size_t period);
std::string queue_complex(const std::string& queue, size_t period);

std::vector<std::string> all_complexes(const std::vector<std::string>& queues);

// The line that defines one, as `qconf -sc` has it.
std::string complex_definition(const std::string& name);

}  // namespace cputally::gridengine
