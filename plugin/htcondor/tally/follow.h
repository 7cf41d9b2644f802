// Keeps a job's attributes up to date, from its start to its end.
#pragma once

#include "node/node.h"

namespace cputally::htcondor {

void tell_stub(char word);

// `job` has not begun yet. Returns once the starter has the last figure.
void follow_job(const Result<std::unique_ptr<Node>>& node, pid_t job);

}  // namespace cputally::htcondor
