#include "report/readers/htcondor_ad.h"

#include "report/values.h"

namespace cputally::report {
namespace {

std::string_view after_last(std::string_view text, char separator) {
  return text.substr(text.rfind(separator) + 1);
}

std::string ad_job_id(const Ad& ad) {
  using enum AdKey;
  if (ad[proc].empty() || ad[cluster].empty()) {
    std::string_view id = ad[global_id];  // SCHEDD#CLUSTER.PROC#TIME
    take_until(id, '#');
    return std::string(id.empty() ? ad[cluster] : take_until(id, '#'));
  }
  return concat(ad[cluster], '.', ad[proc]);
}

std::string_view ad_group(const Ad& ad) {
  if (!ad[AdKey::group].empty()) return ad[AdKey::group];
  const std::string_view group_and_user = ad[AdKey::accounting_group];
  return group_and_user.substr(0, group_and_user.rfind('.'));
}

Cpu ad_cpu(const Ad& ad, AdKey user, AdKey system) {
  Cpu cpu{parse_seconds(ad[user]), parse_seconds(ad[system])};
  cpu.complete_total({});
  return cpu;
}

// What `all` has beyond `last`.
Cpu cpu_beyond(const Cpu& all, const Cpu& last) {
  const auto beyond = [](std::optional<Nanos> more, std::optional<Nanos> less) {
    return std::max(more.value_or(Nanos{}) - less.value_or(Nanos{}), Nanos{});
  };
  Cpu rest{beyond(all.user, last.user), beyond(all.system, last.system)};
  rest.complete_total({});
  return rest;
}

// Remote*Cpu and our attributes are the last run's. Cumulative*Cpu includes it, as HTCondor saw it.
void count_runs(const Ad& ad, Record& record, std::array<Share, 2>& shares) {
  using enum AdKey;
  const Cpu theirs = ad_cpu(ad, last_user, last_system);
  const Cpu all = ad_cpu(ad, all_user, all_system);
  const Cpu ours = ad_cpu(ad, our_user, our_system);
  const auto runs = parse_count(ad[starts]);
  // What a run left behind stays in the ad if the next one never reports.
  const bool stale =
      !ad[our_start].empty() && !ad[last_start].empty() && ad[our_start] != ad[last_start];
  const bool is_final = ad[our_quality].empty() || ad[our_quality] == "final";
  const bool use_ours =
      ours.total && !stale &&
      (theirs.total < ours.total ||
       (is_final && !exceeds_ours(theirs.total.value_or(Nanos{}), *ours.total, 1)));
  record.partial = use_ours && !is_final;
  const Cpu last = use_ours ? ours : theirs;
  record.cpu = last;
  record.runs = std::max(runs.value_or(1), 1U);
  if (!all.total) {
    record.partial |= record.runs > 1;  // older releases keep nothing of evicted runs
    return;
  }
  if (use_ours && runs <= 1U && (runs || !theirs.total)) return;
  if (!theirs.total) {
    if (all.total > last.total) record.cpu = all;
    return;
  }
  const Cpu earlier = cpu_beyond(all, theirs);
  record.cpu += earlier;
  if (record.runs == 1) return;
  // The ad names only the last run's host.
  shares = {Share{record.host, last}, Share{{}, earlier}};
  if (const auto took = parse_seconds(ad[last_wall]); took && record.cores && took <= record.wall) {
    shares[0].allocated = *took * *record.cores;
    shares[1].allocated = (record.wall.value_or(*took) - *took) * *record.cores;
  }
  if (record.nodes == 1U) record.shares = shares;
}

void convert_ad(const Ad& ad, ReaderOutput& output) {
  using enum AdKey;
  const std::string id = ad_job_id(ad);
  if (id.empty() && ad[last_user].empty() && ad[all_user].empty() && ad[our_user].empty()) {
    return output.unreadable(ad.first_line(), "the ad has neither a ClusterId nor a CPU time");
  }
  if (!ad[status].empty() && ad[status] != "3" && ad[status] != "4") {  // removed, completed
    return output.remark(kUnfinished);
  }
  for (const AdKey key : {last_user, last_system, all_user, all_system}) {
    if (!ad[key].empty() && !parse_seconds(ad[key])) {
      return output.unreadable(ad.first_line(), bad_value("the CPU time", ad[key], "seconds"));
    }
  }
  const auto either = [&](AdKey first, AdKey second) {
    return ad[first].empty() || ad[first] == "0" ? ad[second] : ad[first];
  };
  Record record;
  record.scheduler = Scheduler::htcondor;
  record.job = id;
  record.name = ad[batch_name].empty() ? after_last(ad[command], '/') : ad[batch_name];
  record.user = ad[owner].empty() ? ad[user].substr(0, ad[user].find('@')) : ad[owner];
  record.group = ad_group(ad);
  record.account = either(project, accounting_group);
  record.host = after_last(ad[host], '@');
  record.cores = parse_count(ad[request_cpus]);
  record.nodes = std::max(parse_count(ad[max_hosts]).value_or(1), 1U);
  record.submitted = parse_epoch(ad[queued]);
  record.start = parse_epoch(either(first_start, last_start));
  record.end = parse_epoch(either(completed, entered_status));
  record.wall = parse_seconds(either(wall, committed));
  if (const auto given = parse_count(ad[provisioned_cpus]); given > 0U) record.cores = given;
  if (record.cores) record.cores = as_count(uint64_t{*record.cores} * record.nodes.value_or(1));
  if (!record.wall) record.wall = record.start_to_end();
  std::array<Share, 2> shares;
  count_runs(ad, record, shares);
  output.add(record);
}

}  // namespace

void Ad::absorb(const Ad& more) {
  for (uint64_t bits = more.present_; bits != 0; bits &= bits - 1) {
    const auto key = static_cast<AdKey>(std::countr_zero(bits));
    set(key, more[key], more.first_line_);
  }
}

void Ad::deliver(ReaderOutput& output) {
  if (present_ != 0) convert_ad(*this, output);
  clear();
}

}  // namespace cputally::report
