#include "admin/installation.h"

#include <filesystem>

namespace cputally::admin {

Installation installation_around(const std::string& command) {
  const auto beside = [bin = std::filesystem::path(command).parent_path()](const char* relative) {
    return (bin / relative).lexically_normal().string();
  };
  return {.command = command,
          .library = beside(CMAKE_INSTALL_LIBDIR "/libcputally.so.1"),
          .module_dir = beside(CPUTALLY_MODULE_DIR),
          .libexec_dir = beside(CPUTALLY_LIBEXEC_DIR),
          .data_dir = beside(CPUTALLY_DATA_DIR)};
}

Result<Installation> this_installation() {
  std::error_code error;
  const auto command = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) return fail_with(error.value(), "cannot find our own files through /proc/self/exe");
  return installation_around(command);
}

}  // namespace cputally::admin
