#include "plugin/torque/program/formats.h"

#include <cstdio>
#include <map>
#include <set>

#include "core/text.h"
#include "node/occupants.h"

namespace cputally::torque {
namespace {

std::string scaled_seconds(Nanos time, double factor) {
  char text[64];
  std::snprintf(text, sizeof text, "%.3f", to_seconds(time) * factor);
  return text;
}

}  // namespace

std::optional<Nanos> parse_cput(std::string_view resources) {
  while (!resources.empty()) {
    std::string_view value = take_until(resources, ',');
    if (take_until(value, '=') != "cput" || value.empty()) continue;
    Nanos time{};
    for (int fields = 1; !value.empty(); ++fields) {
      const auto field = parse_number<uint32_t>(take_until(value, ':'));
      if (!field || fields > 3) return std::nullopt;
      time = time * 60 + std::chrono::seconds(*field);
    }
    return time;
  }
  return std::nullopt;
}

// Whatever a user wrote has its angle brackets escaped there.
std::string_view job_attribute(std::string_view xml, std::string_view name) {
  const size_t tag = xml.find(concat('<', name, ' '));
  if (tag == std::string_view::npos) return {};
  xml.remove_prefix(tag);
  take_until(xml, '>');
  return take_until(xml, '<');
}

Allocation parse_exec_host(std::string_view hosts, uint32_t number) {
  std::map<std::string_view, uint32_t> numbers;
  Allocation allocation;
  while (!hosts.empty()) {
    std::string_view ranges = take_until(hosts, '+');
    const auto [host, is_new] = numbers.emplace(take_until(ranges, '/'), allocation.nodes);
    if (is_new) ++allocation.nodes;
    if (host->second == number) allocation.cores += count_cpus(ranges).value_or(0);
  }
  return allocation;
}

Allocation parse_node_file(std::string_view lines) {
  const std::string_view first = lines.substr(0, lines.find('\n'));
  std::set<std::string_view> hosts;
  uint32_t cores = 0;
  while (!lines.empty()) {
    if (*hosts.insert(take_until(lines, '\n')).first == first) ++cores;
  }
  return {static_cast<uint32_t>(hosts.size()), cores};
}

std::string resources_of(const Usage& usage, double factor, uint32_t nodes) {
  if (usage.quality == Quality::partial) return {};
  return concat("cput_user=", scaled_seconds(usage.time.user, factor),
                " cput_sys=", scaled_seconds(usage.time.system, factor),
                " cput_nodes=", usage.quality == Quality::final ? 1 : 0,
                nodes == 1 ? "" : " cput_scope=first_node_only");
}

}  // namespace cputally::torque
