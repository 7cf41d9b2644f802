#include "cli/doctor/doctor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "admin/program.h"
#include "cli/doctor/checks.h"
#include "cli/exit_status.h"
#include "cli/jobs/capture.h"
#include "cli/jobs/selection.h"
#include "cli/table.h"

namespace cputally::cli {
namespace {

struct Answer {
  std::string topic;
  Finding finding;
};
using Answers = std::vector<Answer>;

struct VerdictWords {
  const char* name;
  const char* mark;
  const char* colour;
};

const VerdictWords& words_of(Verdict verdict) {
  static constexpr std::array<VerdictWords, 3> kWords{{{"ok", "ok  ", "\033[32m"},
                                                       {"warning", "warn", "\033[33m"},
                                                       {"failure", "FAIL", "\033[1;31m"}}};
  return kWords.at(static_cast<size_t>(verdict));
}

size_t count_of(const Answers& answers, Verdict verdict) {
  return std::ranges::count_if(
      answers, [&](const Answer& answer) { return answer.finding.verdict == verdict; });
}

void note_down(Answers& answers, const std::string& topic, Findings findings) {
  for (Finding& finding : findings) answers.push_back({topic, std::move(finding)});
}

// False if no scheduler is here.
Result<bool> ask_adapters(Answers& answers, const DoctorOptions& options) {
  const auto installed = admin::this_installation();
  if (!installed) return pass(installed);
  const size_t before = answers.size();
  for (const auto& [name, adapter] : admin::adapters()) {
    note_down(answers, name, adapter.check({*installed, options.config}));
  }
  return answers.size() > before;
}

Result<Answers> examine(Node& node, const DoctorOptions& options, Findings configuration,
                        const std::optional<std::string>& usable_config) {
  Answers answers;
  note_down(answers, "config", std::move(configuration));
  if (!node.is_included()) {
    note_down(
        answers, "config",
        {{Verdict::warning, concat("\"hosts\" leaves ", node.name(), " out: it is not measured"),
          concat("${EDITOR:-vi} ", options.config.value_or(kConfigPath))}});
  }
  note_down(answers, "cgroups", check_hierarchy(node));
  note_down(answers, "permissions", check_permissions(node));
  note_down(answers, "nohz_full", check_ticks());
  if (!options.quick && !node.cgroups().all().empty()) {
    note_down(answers, "test load", check_burn(usable_config));
  }
  const auto has_scheduler = ask_adapters(answers, options);
  if (!has_scheduler) return pass(has_scheduler);
  if (!*has_scheduler) {
    note_down(answers, "scheduler",
              {{Verdict::warning, "none found on this node", "cputally setup --help"}});
  }
  note_down(answers, "jobs", check_jobs());
  note_down(answers, "journal", check_journal(node.config()));
  note_down(answers, "leftovers", check_leftovers(node));
  return answers;
}

std::string answers_text(const Answers& answers, const Display& display) {
  std::string out;
  for (const auto& [topic, finding] : answers) {
    const VerdictWords& words = words_of(finding.verdict);
    const std::string lead = fmt::format("{}  {:<12}", words.mark, topic);
    std::string text;
    for (const std::string& line : admin::wrapped(lead, printable(finding.text))) {
      text += line + '\n';
    }
    if (display.colour) text.replace(0, 4, concat(words.colour, words.mark, "\033[0m"));
    out += text;
    // Never broken, so that it can be copied.
    if (!finding.fix.empty()) out += concat("      fix: ", printable(finding.fix), '\n');
  }
  const size_t failures = count_of(answers, Verdict::failure);
  const size_t warnings = count_of(answers, Verdict::warning);
  const auto counted = [](size_t count, const char* noun) {
    return concat(count, ' ', noun, count == 1 ? "" : "s");
  };
  if (failures > 0) {
    return concat(out, "\nThis node will not give right figures: ", counted(failures, "failure"),
                  ".\n");
  }
  return concat(out, warnings > 0
                         ? concat("\nNo failure, and ", counted(warnings, "warning"), ".\n")
                         : "\nThis node will give right figures.\n");
}

std::string answers_json(const Answers& answers) {
  std::string out;
  for (const auto& [topic, finding] : answers) {
    out += concat(out.empty() ? "[\n" : ",\n", "{\"check\":", json_text(topic),
                  ",\"verdict\":", json_text(words_of(finding.verdict).name),
                  ",\"text\":", json_text(finding.text),
                  ",\"fix\":", finding.fix.empty() ? "null" : json_text(finding.fix), '}');
  }
  return out + "\n]\n";
}

std::string answers_csv(const Answers& answers) {
  std::string out = "check,verdict,text,fix\n";
  for (const auto& [topic, finding] : answers) {
    out += csv_line(std::array{csv_text(topic), csv_text(words_of(finding.verdict).name),
                               csv_text(finding.text), csv_text(finding.fix)});
  }
  return out;
}

}  // namespace

Result<int> examine_node(const DoctorOptions& options) {
  // A broken configuration must not hide the other answers: an empty one gives the defaults.
  const bool is_usable = load_config(options.config).has_value();
  const std::optional<std::string> usable_config = is_usable ? options.config : "/dev/null";
  const auto node = Node::open(
      {.config_path = usable_config, .log = [](LogLevel, const std::string& line) { warn(line); }});
  if (!node) return pass(node);
  if (options.clean) {
    if (!is_usable) return pass(load_config(options.config));  // it says where the journal is
    if (const Status cleaned = clean_leftovers(**node); !cleaned) return pass(cleaned);
  }

  const auto answers = examine(**node, options, check_configuration(options.config), usable_config);
  if (!answers) return pass(answers);
  const std::string out = options.format == "json"  ? answers_json(*answers)
                          : options.format == "csv" ? answers_csv(*answers)
                                                    : answers_text(*answers, display_of_stdout());
  std::fputs(out.c_str(), stdout);
  std::fflush(stdout);
  if (options.capture) {
    const Status saved =
        save_capture((*node)->cgroups(), answers_text(*answers, {}), *options.capture);
    if (!saved) return pass(saved);
    warn(concat("saved the counters; replay them with: cputally jobs --cgroup-root ",
                admin::shell_quoted(*options.capture)));
  }
  return count_of(*answers, Verdict::failure) > 0 ? kFailed : kDone;
}

}  // namespace cputally::cli
