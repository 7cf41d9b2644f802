#include "cli/report/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/exit_status.h"
#include "cli/report/local.h"
#include "cli/report/order.h"
#include "cli/report/progress.h"
#include "cli/report/wording.h"

namespace cputally::cli {
namespace {

// A browser labours under more, and nobody reads them.
constexpr size_t kMostRowsOnAPage = 1000;

void tell_user(std::string_view text) { fmt::print(stderr, "cputally: {}\n", printable(text)); }

// Whether records are being piped in. Cron gives every command an empty pipe, and ssh one that
// stays open.
bool input_is_piped() {
  struct stat status {};
  if (::fstat(STDIN_FILENO, &status) != 0) return false;
  if (S_ISREG(status.st_mode)) return true;
  if (!S_ISFIFO(status.st_mode)) return false;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (::poll(&input, 1, 5000) == 0) {
    tell_user("waiting for standard input; --local reads the local scheduler instead");
    TEMP_FAILURE_RETRY(::poll(&input, 1, -1));
  }
  return (input.revents & POLLIN) != 0;
}

Result<report::Diagnostics> read_records(const ReportOptions& options, const Query& query,
                                         report::RecordSink& sink) {
  const ReadInputs read = [&](std::vector<report::Input> inputs) {
    uint64_t size = 0;
    for (const report::Input& input : inputs) size += input.size;
    const bool streams =
        std::ranges::any_of(inputs, [](auto& i) { return i.stream && i.size == 0; });
    Progress progress(streams ? 0 : size);
    report::InputOptions input_options = query.input;
    input_options.on_read = [&](uint64_t bytes) { progress.advance(bytes); };
    return report::read_inputs(std::move(inputs), input_options, sink);
  };
  if (!options.files.empty() || (!options.local && input_is_piped())) {
    return report::find_inputs(options.files.empty() ? std::vector<std::string>{"-"}
                                                     : options.files)
        .and_then(read);
  }
  const std::vector<LocalSource> sources = local_sources(query);
  if (sources.empty()) {
    return fail("found no accounting folder, Grid Engine cell, sacct, condor_history or journal on",
                " this machine; name the files to read");
  }
  tell_user(
      concat(options.local ? "" : "no file is named or piped in; ", "reading ", sources[0].name));
  for (const LocalSource& other : sources) {
    if (other.format != sources[0].format && other.format != "journal") {
      tell_user(concat("to read ", other.name, " instead, add --input ", other.format));
    }
  }
  return read_local(sources[0], query, read);
}

std::vector<std::string> notes_on(const report::Diagnostics& diagnostics,
                                  const report::Selection& selection) {
  std::vector<std::string> notes;
  const auto note = [&](std::string_view what, uint64_t count) {
    if (count > 0) notes.push_back(concat(what, ": ", with_commas(count)));
  };
  note("lines that cannot be read", diagnostics.unreadable);
  note("files skipped because they are of no known format", diagnostics.skipped.size());
  for (const auto& [what, count] : diagnostics.remarks) note(what, count);
  note("runs left out because their records have no date", selection.undated());
  note("multi-node runs left out because their time is not recorded by host",
       selection.undivided());
  return notes;
}

std::string selection_text(const report::Criteria& criteria) {
  std::string text;
  for (const auto& [key, values] : criteria.filters) {
    text += fmt::format("{}{} {}", text.empty() ? "" : "; ", name_of(key), fmt::join(values, ", "));
  }
  return text;
}

}  // namespace

Result<int> run_report(const ReportOptions& options) {
  const auto query = make_query(options);
  if (!query) return pass(query);
  const bool html = options.format == "html";

  report::Tally tally(query->keys);
  report::Tally days({report::Key::day});
  report::Findings findings;
  std::vector<report::RecordSink*> sinks{&tally};
  if (html) sinks.push_back(&days);
  if (options.findings) sinks.push_back(&findings);
  report::Selection selection(query->criteria, sinks);
  const auto diagnostics = read_records(options, *query, selection);
  if (!diagnostics) return pass(diagnostics);

  const size_t top = options.top.value_or(html ? kMostRowsOnAPage : tally.rows().size());
  ReportView view{.tally = tally,
                  .rows = ordered_rows(tally, query->sort, options.reverse, top),
                  .days = &days,
                  .selection = selection_text(query->criteria),
                  .unreadable = diagnostics->unreadable,
                  .notes = notes_on(*diagnostics, selection)};
  if (options.findings) {
    view.findings = findings.list();
    view.findings->resize(std::min(view.findings->size(), options.top.value_or(SIZE_MAX)));
  }
  const auto print = html                       ? print_report_html
                     : options.format == "json" ? print_report_json
                     : options.format == "csv"  ? print_report_csv
                                                : print_report_table;
  print(view);

  // After the rows, where they will be seen.
  std::fflush(stdout);
  for (const std::string& example : diagnostics->examples) tell_user(example);
  for (size_t i = 0; i < std::min<size_t>(diagnostics->skipped.size(), 5); ++i) {
    tell_user(diagnostics->skipped[i] + ": no known format");
  }
  for (const std::string& note : view.notes) tell_user(note);
  return kDone;
}

}  // namespace cputally::cli
