// A JobState as JSON. docs/architecture.md describes the format; a change needs a new version.
#include <nlohmann/json.hpp>

#include "node/job_state.h"

namespace cputally {
namespace {

using StateJson = nlohmann::json;

// Names each stored member once, for writing and for reading.
template <class Visit>
void visit_members(auto& source, Visit visit, const Source* /*kind*/) {
  visit("cgroup", source.version);
  visit("path", source.path);
  visit("inode", source.inode);
  visit("leaf", source.leaf);
  visit("origin", source.origin);
  visit("baseline", source.counter.baseline);
  visit("last", source.counter.last);
  visit("carried", source.counter.carried);
  visit("used", source.counter.used);
  visit("reset", source.counter.was_reset);
  visit("read", source.was_read);
  visit("lost", source.is_lost);
}

template <class Visit>
void visit_members(auto& state, Visit visit, const JobState* /*kind*/) {
  visit("scheduler", state.info.scheduler);
  visit("job", state.info.id);
  visit("step", state.info.step);
  visit("run", state.info.run);
  visit("user", state.info.user);
  visit("group", state.info.group);
  visit("numeric_owner", state.info.has_numeric_owner);
  visit("account", state.info.account);
  visit("queue", state.info.queue);
  visit("name", state.info.name);
  visit("cores", state.info.cores);
  visit("nodes", state.info.nodes);
  visit("host", state.host);
  visit("boot", state.boot_id);
  visit("keeper_pid", state.keeper.pid);
  visit("keeper_start", state.keeper.start_ticks);
  visit("keeper_path", state.keeper.path);
  visit("start_ms", state.start);
  visit("sources", state.sources);
  visit("gap", state.gap);
  visit("attaches", state.attaches);
  visit("ended", state.has_ended);
}

void require_stored(bool holds) {
  if (!holds) throw std::range_error("a value is out of range");
}

template <class T>
constexpr bool kIsRecord = std::is_same_v<T, Source> || std::is_same_v<T, JobState>;

// A member at its default is left out: most are, and `cputally jobs` reads every file.
template <class T>
StateJson stored(const T& value) {
  if constexpr (kIsRecord<T>) {
    StateJson object = StateJson::object();
    const auto store = [&]<class Member>(const char* key, const Member& member) {
      StateJson json = stored(member);
      if (json != stored(Member{})) object[key] = std::move(json);
    };
    visit_members(value, store, &value);
    return object;
  } else if constexpr (std::is_same_v<T, std::vector<Source>>) {
    StateJson array = StateJson::array();
    for (const Source& source : value) array.push_back(stored(source));
    return array;
  } else if constexpr (std::is_same_v<T, Nanos>) {  // JSON's integers end at 64 bits
    const auto seconds = static_cast<uint64_t>(value.count() / 1'000'000'000);
    return StateJson::array({seconds, static_cast<uint64_t>(value.count() % 1'000'000'000)});
  } else if constexpr (std::is_same_v<T, CpuTime>) {
    return StateJson::array({stored(value.user), stored(value.system)});
  } else if constexpr (std::is_same_v<T, Reading>) {
    return StateJson::array({stored(value.total), value.user_weight, value.system_weight});
  } else if constexpr (std::is_same_v<T, WallTime>) {
    return value.time_since_epoch().count();
  } else if constexpr (std::is_same_v<T, Gap>) {
    return std::string(name_of(value));
  } else if constexpr (std::is_same_v<T, std::optional<uint32_t>>) {
    return value.value_or(0);
  } else {
    return value;
  }
}

template <class T>
void restore(const StateJson& json, T& value) {
  if constexpr (kIsRecord<T>) {
    require_stored(json.is_object());
    const auto load = [&](const char* key, auto& member) {
      if (const auto found = json.find(key); found != json.end()) restore(*found, member);
    };
    visit_members(value, load, &value);
  } else if constexpr (std::is_same_v<T, std::vector<Source>>) {
    for (const StateJson& source : json) restore(source, value.emplace_back());
  } else if constexpr (std::is_same_v<T, Nanos>) {
    require_stored(json.at(0).is_number_unsigned() && json.at(1).is_number_unsigned());
    value = Nanos(json[0].get<uint64_t>()) * 1'000'000'000 + Nanos(json[1].get<uint64_t>());
  } else if constexpr (std::is_same_v<T, CpuTime>) {
    restore(json.at(0), value.user);
    restore(json.at(1), value.system);
  } else if constexpr (std::is_same_v<T, Reading>) {
    restore(json.at(0), value.total);
    restore(json.at(1), value.user_weight);
    restore(json.at(2), value.system_weight);
  } else if constexpr (std::is_same_v<T, WallTime>) {
    require_stored(json.is_number_unsigned());
    value = WallTime(std::chrono::milliseconds(json.get<int64_t>()));
  } else if constexpr (std::is_same_v<T, Gap>) {
    value = gap_named(json.get_ref<const std::string&>()).value_or(Gap::state_lost);
  } else if constexpr (std::is_same_v<T, std::optional<uint32_t>>) {
    restore(json, value.emplace());
  } else {
    require_stored(!json.is_number_float());
    json.get_to(value);
  }
}

// Whatever a state file says, we only ever remove groups that are named like ours.
bool is_sound(const Source& source) {
  const auto stays_inside = [](const std::string& path) {
    return !path.starts_with('/') && concat('/', path, '/').find("/../") == std::string::npos;
  };
  return (source.version == CgroupVersion::v1 || source.version == CgroupVersion::v2) &&
         !source.path.empty() && stays_inside(source.path) && stays_inside(source.origin) &&
         source.counter.baseline.total <= source.counter.last.total &&
         (!source.is_ours() || source.path.find("cputally") != std::string::npos);
}

}  // namespace

std::string encode_state(const JobState& state) {
  StateJson json = stored(state);
  json["version"] = kStateVersion;
  return json.dump(-1, ' ', false, StateJson::error_handler_t::replace) + '\n';
}

Result<JobState> decode_state(std::string_view text) {
  try {
    const StateJson json = StateJson::parse(text);
    int version = 0;
    restore(json.at("version"), version);
    if (version > kStateVersion) {
      return Failure(Error{"written by a newer cputally", EPROTONOSUPPORT});
    }
    JobState state;
    restore(json, state);
    require_stored(version == kStateVersion && !state.info.id.empty() &&
                   std::ranges::all_of(state.sources, is_sound));
    return state;
  } catch (const std::exception&) {
    return fail("damaged");
  }
}

}  // namespace cputally
