// A startd cron job in WaitForExit mode: attributes, then a line that begins with a dash.
#include "admin/sensor.h"

#include <cmath>
#include <ctime>

#include "plugin/htcondor/class_ad.h"

namespace cputally::htcondor {
namespace {

// An update makes the startd weigh its policy at once, and costs the collector an ad for each slot.
constexpr double kNewsworthyCores = 0.1;

class CronReport {
 public:
  std::string operator()(const NodeLoad& load) {
    const auto cores = load.non_job.latest() ? load.non_job.average(0) : std::nullopt;
    const bool is_news = cores && announced_ ? std::abs(*cores - *announced_) >= kNewsworthyCores
                                             : cores.has_value() != announced_.has_value();
    if (is_news) announced_ = cores;
    // An attribute that is merely left out keeps its last value.
    return concat("CpuTallyNonJobLoad = ", cores ? std::to_string(*cores) : kUndefined,
                  "\nCpuTallyLoadTime = ", std::time(nullptr),
                  is_news ? "\n- update:true\n" : "\n-\n");
  }

 private:
  std::optional<double> announced_;
};

const admin::SensorRegistration kCronSensor({.name = "htcondor",
                                             .interval = std::chrono::seconds(5),
                                             .begin = []() -> admin::SensorProtocol::Report {
                                               return CronReport();
                                             }});

}  // namespace
}  // namespace cputally::htcondor
