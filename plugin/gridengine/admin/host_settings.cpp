#include "plugin/gridengine/admin/host_settings.h"

namespace cputally::gridengine {
namespace {

constexpr const char* kShepherdKey = "shepherd_cmd";
constexpr const char* kSensorKey = "load_sensor";
constexpr const char* kInheritedKey = "global_load_sensor";

bool is_none(std::string_view value) { return lower_case(value) == "none"; }

std::string list_without(std::string_view list, std::string_view unwanted) {
  std::string rest;
  while (!list.empty()) {
    const std::string_view item = trim(take_until(list, ','));
    if (item != unwanted && !is_none(item)) rest += concat(rest.empty() ? "" : ",", item);
  }
  return rest.empty() ? "none" : rest;
}

std::string in_force(const Settings& local, const Settings& global, const std::string& name) {
  return setting(local, name).value_or(setting(global, name).value_or("none"));
}

}  // namespace

Settings HostSettings::without_us() const {
  Settings settings = local;
  if (setting(local, kShepherdKey) == shepherd_stub()) {
    settings.erase(kShepherdKey);
    if (const auto own = setting(memory, kShepherdKey)) settings[kShepherdKey] = *own;
  }
  const std::string sensors = setting(local, kSensorKey).value_or("none");
  const std::string others = list_without(sensors, sensor_stub());
  if (others != list_without(sensors, "")) {
    settings[kSensorKey] = others;
    if (others == setting(memory, kInheritedKey)) settings.erase(kSensorKey);
  }
  return settings;
}

Settings HostSettings::with_us() const {
  Settings settings = without_us();
  const std::string others = list_without(in_force(settings, global, kSensorKey), sensor_stub());
  settings[kSensorKey] = is_none(others) ? sensor_stub() : concat(others, ',', sensor_stub());
  settings[kShepherdKey] = shepherd_stub();
  return settings;
}

Settings HostSettings::to_remember() const {
  const Settings own = without_us();
  Settings remembered;
  if (const auto shepherd = setting(own, kShepherdKey)) remembered[kShepherdKey] = *shepherd;
  if (!own.contains(kSensorKey)) {
    remembered[kInheritedKey] = list_without(in_force(own, global, kSensorKey), sensor_stub());
  }
  return remembered;
}

std::optional<std::string> HostSettings::site_shepherd() const {
  const std::string command = in_force(without_us(), global, kShepherdKey);
  if (is_none(command) || command == shepherd_stub()) return std::nullopt;
  return command;
}

}  // namespace cputally::gridengine
