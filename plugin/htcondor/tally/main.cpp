// Measures a job for the stub. names.h has its roles.
#include <unistd.h>

#include "core/file.h"
#include "plugin/htcondor/names.h"
#include "plugin/htcondor/tally/follow.h"
#include "plugin/htcondor/tally/slot.h"

int main(int argc, char** argv) {
  using namespace cputally;
  using namespace cputally::htcondor;
  const std::string_view role = argc == 3 ? argv[1] : "";
  const pid_t job = role == kJobRole ? parse_number<pid_t>(argv[2]).value_or(0) : 0;
  if (job <= 0 && role != kSlotRole) {
    write_all(STDERR_FILENO, "htcondor-stub runs this. See cputally setup --help.\n", "");
    return 2;
  }
  const auto node = Node::open({.state_directory = std::nullopt});
  if (job > 0) {
    follow_job(node, job);
  } else if (node && (*node)->is_included()) {
    enter_slot_group(**node, argv[2], ::getppid());
  }
  tell_stub(kDone);
  return 0;
}
