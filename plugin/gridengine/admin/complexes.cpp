#include "plugin/gridengine/admin/complexes.h"

#include "core/rate.h"
#include "core/text.h"

namespace cputally::gridengine {

std::string non_job_complex(size_t period) {
  return concat(kComplexPrefix, "non_job_", Load::kPeriods.at(period).count(), 'm');
}

// The queue's name comes last, so that none can spell another's complex.
std::string queue_complex(const std::string& queue, size_t period) {
  return concat(kComplexPrefix, Load::kPeriods.at(period).count(), "m_", queue);
}

std::vector<std::string> all_complexes(const std::vector<std::string>& queues) {
  std::vector<std::string> names;
  for (size_t period = 0; period < Load::kPeriods.size(); ++period) {
    names.push_back(non_job_complex(period));
    for (const std::string& queue : queues) names.push_back(queue_complex(queue, period));
  }
  return names;
}

std::string complex_definition(const std::string& name) {
  return concat(name, ' ', name, " DOUBLE >= YES NO 0 0\n");
}

}  // namespace cputally::gridengine
