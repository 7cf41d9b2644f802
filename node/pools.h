// Which cgroups' counters add up to the time of all jobs, the ended ones too.
//
// A pool is a cgroup that holds jobs' cgroups and outlasts them. It keeps their time once they are
// removed.
#pragma once

#include <string>
#include <vector>

#include "core/cgroup.h"

namespace cputally {

struct PoolTerm {
  enum class Kind {
    pool,           // added; a pool by its name, so it has been one since it was made
    inferred_pool,  // added; a name of the site's choosing, known only by the jobs in it
    lone_job,       // added; its parent holds other work too, so its time goes when it does
    lodger,         // taken away: in a pool, but no job
    queue,          // part of one of our pools
  };

  Kind kind;
  std::string path;
};

// `inferred` names the inferred pools of an earlier call, which stay pools while they are empty.
Result<std::vector<PoolTerm>> find_pool_terms(const Hierarchy& hierarchy,
                                              const std::vector<std::string>& inferred);

std::string queue_of(const PoolTerm& term);

}  // namespace cputally
