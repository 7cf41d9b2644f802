// The one program of ours that a job depends on. It measures nothing: the tally does that, in a
// process of its own, whose faults cost a job two seconds at most.
#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "core/file.h"
#include "plugin/htcondor/names.h"
#include "plugin/htcondor/stub/roles.h"

namespace cputally::htcondor {

std::optional<std::string> link_target(const std::string& path) {
  std::array<char, PATH_MAX> target{};
  const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
  return length > 0 ? std::optional(std::string(target.data(), length)) : std::nullopt;
}

}  // namespace cputally::htcondor

int main(int argc, char** argv) {
  using namespace cputally::htcondor;
  // The startd calls every starter condor_starter, whatever its path.
  const std::string path = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  const std::string name = path.substr(folder.size());
  if (name == kStarterFile || name == kStarterUnlessV2File) {
    wrap_starter(folder, name == kStarterUnlessV2File, argv);
  }
  if (argc > 1) wrap_job(folder, argv);
  cputally::write_all(STDERR_FILENO, "HTCondor runs this. See cputally setup --help.\n", "");
  return 2;
}
