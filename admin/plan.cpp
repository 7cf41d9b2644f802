#include "admin/plan.h"

#include <utility>

namespace cputally::admin {
namespace {

// Breaks at spaces; a word too long for a line gets one of its own.
void say_wrapped(std::string_view text, const std::function<void(const std::string&)>& say) {
  constexpr size_t kColumns = 80;
  std::string line = "Note:";
  for (bool first = true; !text.empty(); first = false) {
    const std::string_view word = take_until(text, ' ');
    if (!first && line.size() + 1 + word.size() > kColumns) say(std::exchange(line, "     "));
    line += concat(' ', word);
  }
  say(line);
}

}  // namespace

Status carry_out(const Plan& plan, Mode mode, const std::function<void(const std::string&)>& say) {
  if (plan.changes.empty()) say("Nothing to change.");
  for (const Change& change : plan.changes) {
    if (const Status done = mode == Mode::apply ? change.apply() : Status(); !done) {
      return fail("cannot ", change.description, ": ", done.error().message);
    }
    say(concat(mode == Mode::apply ? "Done: " : "Would: ", printable(change.description)));
  }
  for (const std::string& note : plan.notes) say_wrapped(printable(note), say);
  return {};
}

}  // namespace cputally::admin
