#include "admin/plan.h"

namespace cputally::admin {

std::vector<std::string> wrapped(std::string_view lead, std::string_view text) {
  constexpr size_t kColumns = 80;
  std::vector<std::string> lines{std::string(lead)};
  for (bool first = true; !text.empty(); first = false) {
    const std::string_view word = take_until(text, ' ');
    if (!first && lines.back().size() + 1 + word.size() > kColumns) {
      lines.emplace_back(lead.size(), ' ');
    }
    lines.back() += concat(' ', word);
  }
  return lines;
}

Status carry_out(const Plan& plan, Mode mode, const std::function<void(const std::string&)>& say) {
  if (plan.changes.empty()) say("Nothing to change.");
  for (const Change& change : plan.changes) {
    if (const Status done = mode == Mode::apply ? change.apply() : Status(); !done) {
      return fail("cannot ", change.description, ": ", done.error().message);
    }
    say(concat(mode == Mode::apply ? "Done: " : "Would: ", printable(change.description)));
  }
  for (const std::string& note : plan.notes) {
    for (const std::string& line : wrapped("Note:", printable(note))) say(line);
  }
  return {};
}

}  // namespace cputally::admin
