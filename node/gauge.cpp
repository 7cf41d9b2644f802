#include "node/gauge.h"

#include "node/job_sources.h"

namespace cputally {
namespace {

Result<std::unique_ptr<Meter>> open_meter(Cgroups& cgroups, const Source& source) {
  const Hierarchy* hierarchy = cgroups.get(source.version);
  if (hierarchy == nullptr) return fail("its cgroup hierarchy is not mounted");
  auto meter = hierarchy->open(source.path);
  // Checked after opening, so that the files held are certainly this cgroup's.
  const auto inode = inode_of(*hierarchy, source.path);
  if (inode ? *inode != source.inode : inode.error().code == ENOENT) {
    return fail_with(ENODEV, hierarchy->describe(source.path));
  }
  return meter;
}

}  // namespace

Status Gauge::update(Cgroups& cgroups, Source& source) {
  if (source.is_lost) return {};
  const auto lost_or = [&](const Error& error) {
    source.is_lost = error.code == ENODEV;
    return source.is_lost ? Status() : Failure(error);
  };
  if (!meter_) {
    auto opened = open_meter(cgroups, source);
    if (!opened) return lost_or(opened.error());
    meter_ = std::move(*opened);
  }
  const auto reading = meter_->read();
  if (!reading) return lost_or(reading.error());
  source.counter.observe(*reading);
  source.was_read = true;
  return {};
}

CpuTime Gauge::final_time(Cgroups& cgroups, const Source& source) {
  const Hierarchy* hierarchy = cgroups.get(source.version);
  if (source.is_ours() && !source.is_lost && hierarchy != nullptr) {
    // The leaf holds less only if it alone was reset, or was replaced.
    const auto unpolled = hierarchy->read(child_path(source.path, source.leaf));
    if (unpolled && unpolled->total >= source.counter.used.total()) return split(*unpolled);
  }
  return source.counter.settled();
}

}  // namespace cputally
