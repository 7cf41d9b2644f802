// The input as a slurm.conf, and line by line as a plugstack.conf.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "core/file.h"
#include "plugin/slurm/admin/plugstack.h"
#include "plugin/slurm/admin/site.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cputally;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (std::string_view rest = text; !rest.empty();) {
    const slurm::StackLine line = slurm::StackLine::parse(take_until(rest, '\n'));
    if (line.is_ours() && line.path.find("cputally") == std::string::npos) std::abort();
  }
  // An Include of a path would have the fuzzer read this machine's files.
  if (lower_case(text).find("include") != std::string::npos ||
      (text.find('\\') != std::string::npos && text.find_first_of("iI") != std::string::npos)) {
    return 0;
  }
  const Fd file(::memfd_create("slurm.conf", MFD_CLOEXEC));
  if (!write_all(file.get(), text, "slurm.conf")) std::abort();
  const auto conf = slurm::SlurmConf::load(concat("/proc/self/fd/", file.get()));
  if (conf && !conf->plugstack().starts_with('/')) std::abort();
  return 0;
}
