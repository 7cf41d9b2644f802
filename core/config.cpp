#include "core/config.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <sstream>

#include "core/file.h"
#include "core/host_pattern.h"
#include "core/yaml_entries.h"

namespace cputally {
namespace {

// Each setter's error says what the value should have been.

template <class T>
Status choose(T& setting, std::string_view value, std::string_view expected,
              std::initializer_list<std::pair<std::string_view, T>> choices) {
  const std::string word = lower_case(value);
  for (const auto& [name, choice] : choices) {
    if (name != word) continue;
    setting = choice;
    return {};
  }
  return fail("write ", expected);
}

template <bool Config::*Flag>
Status set_flag(Config& config, std::string_view value) {
  return choose(config.*Flag, value, "yes or no",
                {{"yes", true},
                 {"true", true},
                 {"on", true},
                 {"no", false},
                 {"false", false},
                 {"off", false}});
}

Status set_hierarchy(Config& config, std::string_view value) {
  using enum HierarchyChoice;
  return choose(config.hierarchy, value, "auto, v1 or v2",
                {{"auto", automatic}, {"v1", v1}, {"v2", v2}});
}

Status set_log_level(Config& config, std::string_view value) {
  using enum LogLevel;
  return choose(config.log_level, value, "error, warning, info or debug",
                {{"error", error}, {"warning", warning}, {"info", info}, {"debug", debug}});
}

Status set_interval(Config& config, std::string_view value) {
  const size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
  const auto count = parse_number<uint32_t>(value.substr(0, digits));
  int64_t unit = 0;
  const bool known = choose<int64_t>(unit, trim(value.substr(digits)), "",
                                     {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}})
                         .has_value();
  if (!count || !known || *count * unit > 86400) {
    return fail("write whole seconds up to a day, as in 120 or 2m, or 0 for no samples");
  }
  config.interval = std::chrono::seconds(*count * unit);
  return {};
}

Status set_cpu_factor(Config& config, std::string_view value) {
  if (lower_case(value) == "auto") return {};
  // Not from_chars, which would have every job's daemon or hook load libm.
  std::istringstream text{std::string(value)};
  text.imbue(std::locale::classic());
  if (text >> config.cpu_factor.emplace() && text.eof() && config.cpu_factor >= 0.001 &&
      config.cpu_factor <= 1000.0)
    return {};
  return fail("write auto, or a number from 0.001 to 1000 with a decimal point, as in 1.5");
}

Status set_journal(Config& config, std::string_view value) {
  if (value.starts_with('/') && !value.ends_with('/') && printable(value) == value) {
    config.journal_path = value;
    return {};
  }
  using enum JournalKind;
  return choose(config.journal, value, "a file's absolute path, syslog or off",
                {{"syslog", syslog}, {"off", off}, {"no", off}, {"false", off}});
}

Status add_hosts(Config& config, std::string_view value) {
  const auto patterns = parse_host_patterns(value);
  if (!patterns) return pass(patterns);
  config.hosts.insert(config.hosts.end(), patterns->begin(), patterns->end());
  return {};
}

struct ConfigKey {
  std::string_view name;
  Status (*set)(Config&, std::string_view value);
  bool takes_list = false;
};

constexpr std::array<ConfigKey, 9> kConfigKeys{{
    {"hierarchy", set_hierarchy},
    {"interval", set_interval},
    {"correct_totals", set_flag<&Config::correct_totals>},
    {"hosts", add_hosts, true},
    {"cpu_factor", set_cpu_factor},
    {"journal", set_journal},
    {"log_level", set_log_level},
    {"slurm_unchecked_releases", set_flag<&Config::slurm_unchecked_releases>},
    {"htcondor_overwrite_remote_cpu", set_flag<&Config::htcondor_overwrite_remote_cpu>},
}};

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t best =
          std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

std::string hint_for(std::string_view key) {
  std::string all;
  for (const ConfigKey& known : kConfigKeys) {
    if (edit_distance(key, known.name) <= 2) return concat("did you mean \"", known.name, "\"?");
    all += concat(all.empty() ? "the keys are " : ", ", known.name);
  }
  return all;
}

std::string quote_briefly(std::string_view text) {
  return concat('"', printable(text.substr(0, 60)), text.size() > 60 ? "...\"" : "\"");
}

Status apply_entry(Config& config, const YamlEntry& entry,
                   std::array<int, kConfigKeys.size()>& set_on_line) {
  std::string name = lower_case(entry.key.substr(0, 60));
  std::ranges::replace(name, '-', '_');
  const auto* key = std::ranges::find(kConfigKeys, name, &ConfigKey::name);
  if (key == kConfigKeys.end()) {
    return fail("unknown key ", quote_briefly(entry.key), " (", hint_for(name), ')');
  }
  if (const int line = std::exchange(set_on_line.at(key - kConfigKeys.begin()), entry.line)) {
    return fail('"', name, "\" is already set on line ", line, "; keep one");
  }
  if (!key->takes_list && (entry.is_list || entry.values.empty())) {
    return fail('"', name, "\" needs one value; give it one, or remove the line");
  }
  for (const std::string& value : entry.values) {
    if (const Status set = key->set(config, trim(value)); !set) {
      return fail("bad value ", quote_briefly(value), " for \"", name, "\": ", set.error().message);
    }
  }
  return {};
}

}  // namespace

bool Config::acts_on(std::string_view host) const {
  return hosts.empty() || std::ranges::any_of(hosts, [&](std::string_view pattern) {
           // Either side may be the one that spells out the domain.
           const bool both_whole = pattern.find('.') != std::string_view::npos &&
                                   host.find('.') != std::string_view::npos;
           return both_whole ? host_matches(pattern, host)
                             : host_matches(pattern.substr(0, pattern.find('.')),
                                            host.substr(0, host.find('.'))) &&
                                   !pattern.starts_with("*.");
         });
}

Result<Config> parse_config(std::string_view text, std::string_view origin) {
  const auto entries = read_yaml_entries(text, origin);
  if (!entries) return pass(entries);
  Config config;
  std::array<int, kConfigKeys.size()> set_on_line{};
  for (const YamlEntry& entry : *entries) {
    if (const Status applied = apply_entry(config, entry, set_on_line); !applied) {
      return fail(origin, ':', entry.line, ": ", applied.error().message);
    }
  }
  return config;
}

Result<Config> load_config(const std::optional<std::string>& path) {
  const std::string file = path.value_or(kConfigPath);
  struct stat status {};
  if (::stat(file.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode)) {
    return fail(file, ": not a regular file");
  }
  const auto text = read_file(file, kConfigLimit);
  // A link that leads nowhere is a configuration that we cannot read, not the lack of one.
  if (!text && !path && text.error().code == ENOENT && ::lstat(file.c_str(), &status) != 0) {
    return Config{};
  }
  if (!text) return pass(text);
  return parse_config(*text, file);
}

}  // namespace cputally
