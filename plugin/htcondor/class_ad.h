// The little of the ClassAd language that we read and write.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cputally::htcondor {

constexpr const char* kUndefined = "undefined";

// The expression of `name`, in any case, in an ad of "Name = expression" lines.
std::optional<std::string_view> expression_of(std::string_view ad, std::string_view name);

// What tells this run from the job's others, as an expression. The counts of starts will not do:
// they rise with a reconnection, or a checkpoint.
std::string start_date_in(std::string_view job_ad);

// `text` as a string literal of printable characters, cut to a length that chirp takes.
std::string string_literal(std::string_view text);

// The ad that the starter wrote for this job; empty if it cannot be read.
std::string read_job_ad();

// Empty if it is not set.
std::string variable(const char* name);

}  // namespace cputally::htcondor
