// A JobState as JSON. docs/architecture.md describes the format; a change needs a new version.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <variant>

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

template <class T>
constexpr bool kIsRecord = std::is_same_v<T, Source> || std::is_same_v<T, JobState>;

// A member at its default is left out: most are, and `cputally jobs` reads every file.
template <class T>
StateJson stored(const T& value) {
  if constexpr (kIsRecord<T>) {
    StateJson object = StateJson::object();
    const auto store = [&]<class Member>(const char* key, const Member& member) {
      if constexpr (std::is_same_v<Member, std::vector<Source>>) {
        if (!member.empty()) object[key] = stored(member);
      } else if (member != Member{}) {
        object[key] = stored(member);
      }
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

// The numbers of a member, in order, however its arrays nest them.
struct Numbers {
  std::array<uint64_t, 4> values{};
  size_t count = 0;

  Nanos time_at(size_t at) const {
    return Nanos(values[at]) * 1'000'000'000 + Nanos(values[at + 1]);
  }
};
using StoredValue = std::variant<std::monostate, bool, uint64_t, std::string_view, Numbers>;

// False if the member cannot take such a value.
template <class T>
bool restore(const StoredValue& value, T& member) {
  const auto* text = std::get_if<std::string_view>(&value);
  const auto* number = std::get_if<uint64_t>(&value);
  const auto* list = std::get_if<Numbers>(&value);
  if constexpr (std::is_same_v<T, std::vector<Source>>) {
    return list != nullptr && list->count == 0;
  } else if constexpr (std::is_same_v<T, CpuTime>) {
    if (list == nullptr || list->count != 4) return false;
    member = {list->time_at(0), list->time_at(2)};
  } else if constexpr (std::is_same_v<T, Reading>) {
    if (list == nullptr || list->count != 4) return false;
    member = {list->time_at(0), list->values[2], list->values[3]};
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (text == nullptr) return false;
    member = *text;
  } else if constexpr (std::is_same_v<T, Gap>) {
    if (text == nullptr) return false;
    member = gap_named(*text).value_or(Gap::state_lost);
  } else if constexpr (std::is_same_v<T, bool>) {
    if (!std::holds_alternative<bool>(value)) return false;
    member = std::get<bool>(value);
  } else if constexpr (std::is_same_v<T, std::optional<uint32_t>>) {
    return restore(value, member.emplace());
  } else if constexpr (std::is_same_v<T, WallTime>) {
    int64_t milliseconds = 0;
    if (!restore(value, milliseconds)) return false;
    member = WallTime(std::chrono::milliseconds(milliseconds));
  } else if constexpr (std::is_same_v<T, CgroupVersion>) {
    if (number == nullptr || (*number != 1 && *number != 2)) return false;
    member = static_cast<CgroupVersion>(*number);
  } else {
    if (number == nullptr || !std::in_range<T>(*number)) return false;
    member = static_cast<T>(*number);
  }
  return true;
}

// Takes the parser's events, since building a document first would be half of a cold sweep's time.
class StateReader {
 public:
  JobState state;
  int version = 0;
  bool is_whole = true;

  bool null() { return take({}); }
  bool boolean(bool value) { return take(value); }
  bool number_integer(int64_t /*negative*/) { return take({}); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return take({}); }
  bool number_unsigned(uint64_t value) { return take(value); }
  bool string(const std::string& text) { return take(std::string_view(text)); }
  bool binary(const StateJson::binary_t& /*bytes*/) { return take({}); }
  static bool parse_error(size_t /*at*/, const std::string& /*token*/,
                          const std::exception& /*error*/) {
    return false;
  }

  bool key(const std::string& name) {
    if (is_at_member()) (source_ != nullptr ? source_key_ : key_) = name;
    return true;
  }

  bool start_array(size_t /*length*/) {
    if (is_at_member()) list_ = Numbers();
    ++depth_;
    return true;
  }

  bool end_array() {
    --depth_;
    return !is_at_member() || take(list_);
  }

  bool start_object(size_t /*length*/) {
    if (++depth_ == kSourceDepth && key_ == "sources") {
      is_whole &= restore(list_, state.sources);
      source_ = &state.sources.emplace_back();
    } else {
      list_ = {};
    }
    return true;
  }

  bool end_object() {
    if (depth_-- != kSourceDepth || source_ == nullptr) return !is_at_member() || take({});
    source_ = nullptr;
    list_ = Numbers();
    return true;
  }

 private:
  static constexpr int kSourceDepth = 3;

  bool is_at_member() const { return depth_ == (source_ != nullptr ? kSourceDepth : 1); }

  // A value that does not fit does not stop the parser: the version may be yet to come.
  bool take(const StoredValue& value) {
    if (!is_at_member()) {
      auto* list = std::get_if<Numbers>(&list_);
      const auto* number = std::get_if<uint64_t>(&value);
      if (list != nullptr && number != nullptr && list->count < list->values.size()) {
        list->values[list->count++] = *number;
      } else {
        list_ = {};
      }
      return true;
    }
    const std::string_view key = source_ != nullptr ? source_key_ : key_;
    const auto set = [&](std::string_view name, auto& member) {
      if (name == key) is_whole &= restore(value, member);
    };
    if (source_ != nullptr) {
      visit_members(*source_, set, source_);
    } else {
      visit_members(state, set, &state);
      set("version", version);
    }
    return true;
  }

  int depth_ = 0;
  std::string key_;
  Source* source_ = nullptr;  // while inside one
  std::string source_key_;
  StoredValue list_;  // the member's array so far; nothing once it has held more than numbers
};

// Whatever a state file says, we only ever remove groups that are named like ours.
bool is_sound(const Source& source) {
  const auto stays_inside = [](const std::string& path) {
    return !path.starts_with('/') && concat('/', path, '/').find("/../") == std::string::npos;
  };
  return source.version != CgroupVersion() && !source.path.empty() && stays_inside(source.path) &&
         stays_inside(source.origin) &&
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
  StateReader reader;
  const bool is_json = StateJson::sax_parse(text.begin(), text.end(), &reader);
  if (is_json && reader.version > kStateVersion) {
    return Failure(Error{"written by a newer cputally", EPROTONOSUPPORT});
  }
  if (!is_json || !reader.is_whole || reader.version != kStateVersion ||
      reader.state.info.id.empty() || !std::ranges::all_of(reader.state.sources, is_sound)) {
    return fail("damaged");
  }
  return std::move(reader.state);
}

}  // namespace cputally
