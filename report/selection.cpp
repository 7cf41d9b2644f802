#include "report/selection.h"

namespace cputally::report {
namespace {

// A job's number stands for its tasks and its full id, and a host's short name for its long one.
bool is_among(Key key, std::string_view value, const std::vector<std::string>& wanted) {
  const std::string_view suffixes = key == Key::job ? "._[+" : key == Key::host ? "." : "";
  return std::ranges::any_of(wanted, [&](const std::string& one) {
    return value.starts_with(one) &&
           (value.size() == one.size() || suffixes.find(value[one.size()]) != suffixes.npos);
  });
}

}  // namespace

void Selection::pass_on(const Record& record) const {
  for (RecordSink* sink : sinks_) sink->add(record);
}

void Selection::add(const Record& record) {
  bool by_time = criteria_.since || criteria_.until;
  const std::vector<std::string>* hosts = nullptr;
  for (const auto& [key, wanted] : criteria_.filters) {
    by_time |= is_period(key);
    if (key == Key::host) {
      hosts = &wanted;
    } else if ((record.end || !is_period(key)) &&
               !is_among(key, value_of(key, record, calendar_), wanted)) {
      return;
    }
  }
  if (by_time && !record.end) {
    undated_ += record.runs;
    return;
  }
  if (record.end < criteria_.since || (criteria_.until && record.end >= criteria_.until)) return;
  if (hosts == nullptr) return pass_on(record);
  add_on_hosts(record, *hosts);
}

void Selection::add_on_hosts(const Record& record, const std::vector<std::string>& hosts) {
  if (record.shares.empty()) {
    if (is_among(Key::host, value_of(Key::host, record, calendar_), hosts)) return pass_on(record);
    if (record.nodes > 1U) undivided_ += record.runs;
    return;
  }
  shares_.clear();
  Record part = record;
  part.cpu = {};
  for (const Share& share : record.shares) {
    if (!is_among(Key::host, share.host, hosts)) continue;
    shares_.push_back(share);
    part.cpu += share.cpu;
  }
  if (shares_.size() == record.shares.size()) return pass_on(record);
  // What the job held and missed in all says nothing of a part of it.
  part.cores = std::nullopt;
  part.missed = std::nullopt;
  part.shares = shares_;
  if (!shares_.empty()) pass_on(part);
}

}  // namespace cputally::report
