#include "report/join.h"

#include "report/values.h"

namespace cputally::report {
namespace {

bool owners_agree(const Record& a, const Record& b) {
  // sacct may give a number where the journal has the name.
  return a.user.empty() || b.user.empty() || a.user == b.user ||
         parse_digits(a.user).has_value() != parse_digits(b.user).has_value();
}

// How long before or after `run` the middle of `part` is.
std::chrono::milliseconds distance_from(const Record& run, const Record& part) {
  if (!run.end || !part.end) return {};
  const Moment middle = moment_of(part) + (*part.end - moment_of(part)) / 2;
  return std::max({moment_of(run) - middle, middle - *run.end, std::chrono::milliseconds{}});
}

bool same_use_of_id(const std::optional<Record>& earlier, const Record& next) {
  return earlier && earlier->run == next.run && owners_agree(*earlier, next) &&
         (!earlier->end || moment_of(next) <= *earlier->end + kIdReuse);
}

void fill_names(Record& record, const Record& from) {
  for (const auto name :
       {&Record::name, &Record::user, &Record::group, &Record::account, &Record::queue}) {
    if ((record.*name).empty()) record.*name = from.*name;
  }
}

}  // namespace

void Join::Sum::add(const Record& part) {
  if (!record) {
    record = part;
    return;
  }
  Record& sum = *record;
  fill_names(sum, part);
  sum.partial |= part.partial || part.cpu.total.has_value() != sum.cpu.total.has_value();
  sum.contradictory |= part.contradictory;
  sum.scaled |= part.scaled;
  sum.cpu += part.cpu;
  add_known(sum.missed, part.missed);
  sum.nodes = std::max(sum.nodes, part.nodes);
  if (part.start && (!sum.start || part.start < sum.start)) sum.start = part.start;
  sum.end = std::max(sum.end, part.end);
}

void Join::Sum::add_host(const Host& host) {
  hosts.push_back(host);
  if (hosts.size() > 2 * merged + 64) merge_hosts();
}

void Join::Sum::merge_hosts() {
  std::ranges::sort(hosts, {}, &Host::name);
  merged = 0;
  for (const Host& host : hosts) {
    if (merged > 0 && hosts[merged - 1].name == host.name) {
      hosts[merged - 1].cpu += host.cpu;
      hosts[merged - 1].cores = std::max(hosts[merged - 1].cores, host.cores);
    } else {
      hosts[merged++] = host;
    }
  }
  hosts.resize(merged);
}

// The nearer of the runs that began just before and just after `part`.
Join::Run* Join::run_of(const Record& part) {
  const auto after = std::ranges::upper_bound(runs_, moment_of(part), {},
                                              [](const Run& run) { return moment_of(run.record); });
  Run* best = nullptr;
  // A day allows for records that were printed in another time zone.
  std::chrono::milliseconds least = std::chrono::days(1);
  for (auto run = after == runs_.begin() ? after : after - 1; run != runs_.end(); ++run) {
    const auto distance = distance_from(run->record, part);
    if (distance < least && owners_agree(run->record, part)) {
      least = distance;
      best = &*run;
    }
    if (run == after) break;
  }
  return best;
}

void Join::add_line(const Record& line) {
  constexpr size_t kMostAtOnce = 64;
  Sum* sum = nullptr;
  for (size_t back = 1; back <= std::min(journals_.size(), kMostAtOnce); ++back) {
    Sum& known = journals_[journals_.size() - back];
    if (same_use_of_id(known.record, line)) {
      sum = &known;
      break;
    }
  }
  if (sum == nullptr) sum = &journals_.emplace_back();
  sum->add(line);
  sum->add_host({line.host, line.cpu, line.cores});
}

void Join::add(const Record& record) {
  if (record.kind == Record::Kind::run) {
    runs_.push_back({record, {record.shares.begin(), record.shares.end()}});
  } else if (record.kind == Record::Kind::journal) {
    add_line(record);
  } else {
    Run* run = run_of(record);
    if (run == nullptr && (strays_.empty() || !same_use_of_id(strays_.back().record, record))) {
      strays_.emplace_back();
    }
    Sum& sum = run != nullptr ? run->tasks : strays_.back();
    sum.add(record);
    sum.add_host({record.host, record.cpu});
  }
}

// Gives `record` a share for each host of `sum`.
void Join::share_out(Sum& sum, Record& record) {
  sum.merge_hosts();
  shares_.clear();
  for (const Sum::Host& host : sum.hosts) {
    const auto cores = sum.hosts.size() == 1 && record.nodes == 1U ? record.cores : host.cores;
    shares_.push_back(
        {host.name, host.cpu, Record{.cores = cores, .wall = record.wall}.allocated()});
  }
  record.shares = shares_;
}

void Join::deliver_journal(Sum& sum, RecordSink& sink) {
  if (!sum.record) return;
  Record& record = *sum.record;
  sum.merge_hosts();
  const auto hosts = static_cast<uint32_t>(sum.hosts.size());
  uint64_t cores = 0;
  for (const Sum::Host& host : sum.hosts) cores += host.cores.value_or(0);
  const bool all_known = std::ranges::all_of(sum.hosts, [](auto& host) { return host.cores > 0U; });
  record.kind = Record::Kind::run;
  record.cores = all_known ? as_count(cores) : std::nullopt;
  record.partial |= record.nodes > hosts;
  if (hosts > 1) record.nodes = std::max(record.nodes.value_or(1), hosts);
  record.wall = record.start_to_end();
  share_out(sum, record);
  sink.add(record);
}

void Join::deliver_run(Run& run, RecordSink& sink) {
  Record& record = run.record;
  record.shares = run.shares;
  if (run.tasks.record) {
    run.tasks.add_host({record.host, record.cpu});
    record.cpu += run.tasks.record->cpu;
    record.contradictory |= run.tasks.record->contradictory;
    run.tasks.merge_hosts();
    // Tasks on one host only are the proof that there was no other.
    record.nodes = static_cast<uint32_t>(run.tasks.hosts.size());
    share_out(run.tasks, record);
  }
  if (run.journal.record) {
    const Record& ours = *run.journal.record;
    run.journal.merge_hosts();
    const auto hosts = static_cast<uint32_t>(run.journal.hosts.size());
    record.nodes = std::max({record.nodes, ours.nodes, hosts > 1 ? as_count(hosts) : std::nullopt});
    const bool complete = !ours.partial && record.nodes <= hosts && run.journal_runs >= record.runs;
    const std::optional<Nanos> theirs = record.cpu.total;
    fill_names(record, ours);
    record.missed = ours.missed;
    if (ours.cpu.total &&
        (theirs < ours.cpu.total || (complete && !exceeds_ours(*theirs, *ours.cpu.total, hosts)))) {
      if (theirs && !ours.scaled)
        record.missed = std::max(record.missed, {*ours.cpu.total - *theirs});
      record.cpu = ours.cpu;
      record.partial = !complete;
      share_out(run.journal, record);
    } else if (ours.cpu.parts() > record.cpu.parts()) {
      record.cpu = {ours.cpu.user, ours.cpu.system, theirs};
    }
  }
  sink.add(record);
}

void Join::deliver(RecordSink& sink) {
  for (Sum& sum : journals_) {
    Run* run = sum.record ? run_of(*sum.record) : nullptr;
    if (run == nullptr) {
      deliver_journal(sum, sink);
      continue;
    }
    run->journal.add(*sum.record);
    for (const Sum::Host& host : sum.hosts) run->journal.add_host(host);
    ++run->journal_runs;
  }
  for (Run& run : runs_) deliver_run(run, sink);
  for (Sum& tasks : strays_) {
    if (!tasks.record) continue;
    // The job itself is counted, with its slots, wherever its own record is.
    Record& record = *tasks.record;
    record.kind = Record::Kind::run;
    record.runs = 0;
    record.cores = 0;
    record.nodes = std::nullopt;
    share_out(tasks, record);
    sink.add(record);
  }
  runs_.clear();
  journals_.clear();
  strays_.clear();
}

}  // namespace cputally::report
