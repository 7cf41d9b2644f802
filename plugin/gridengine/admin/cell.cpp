#include "plugin/gridengine/admin/cell.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "admin/program.h"
#include "core/file.h"

namespace cputally::gridengine {
namespace {

std::string environment_or(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

admin::Invocation in_cell(const Cell& cell, std::vector<std::string> arguments) {
  return {.arguments = std::move(arguments),
          .environment = {"SGE_ROOT=" + cell.root, "SGE_CELL=" + cell.name, "SGE_SINGLE_LINE=1",
                          "LC_ALL=C"},
          .deadline = std::chrono::seconds(30)};
}

admin::Invocation qconf_in(const Cell& cell, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), concat(cell.root, "/bin/", cell.arch, "/qconf"));
  return in_cell(cell, std::move(arguments));
}

}  // namespace

Settings parse_settings(std::string_view text) {
  Settings settings;
  while (!text.empty()) {
    const std::string_view line = trim(take_until(text, '\n'));
    const size_t gap = line.find_first_of(" \t");
    if (line.starts_with('#') || gap == std::string_view::npos) continue;
    settings[std::string(line.substr(0, gap))] = trim(line.substr(gap));
  }
  return settings;
}

std::string settings_text(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings) text += concat(name, ' ', value, '\n');
  return text;
}

std::optional<std::string> setting(const Settings& settings, const std::string& name) {
  const auto found = settings.find(name);
  return found == settings.end() ? std::nullopt : std::optional(found->second);
}

Result<Cell> Cell::find() {
  Cell cell{.root = environment_or("SGE_ROOT", "/var/lib/gridengine"),
            .name = environment_or("SGE_CELL", "default")};
  while (cell.root.size() > 1 && cell.root.ends_with('/')) cell.root.pop_back();
  const auto bootstrap = read_file(cell.common() + "/bootstrap", size_t{1} << 20);
  if (!bootstrap) {
    return Failure(Error{concat("found no Grid Engine cell (", bootstrap.error().message,
                                "); set SGE_ROOT and SGE_CELL, as its settings.sh does"),
                         bootstrap.error().code});
  }
  cell.bootstrap = parse_settings(*bootstrap);
  const auto arch = admin::output_of(in_cell(cell, {cell.root + "/util/arch"}));
  if (!arch) return fail(arch.error().message);
  cell.arch = trim(*arch);
  const auto host = admin::output_of(
      in_cell(cell, {concat(cell.root, "/utilbin/", cell.arch, "/gethostname"), "-aname"}));
  if (!host) return fail(host.error().message);
  cell.host = trim(*host);
  return cell;
}

Result<std::string> Cell::stock_shepherd() const {
  const std::string binaries = setting(bootstrap, "binary_path").value_or(root + "/bin");
  const auto found = admin::find_program("sge_shepherd", {concat(binaries, '/', arch), binaries});
  if (!found)
    return fail("found no sge_shepherd in ", binaries, "; install it, and run this again");
  // Debian's wrapper only sets what the daemon has from it already, and takes a dozen processes
  // to do so, whose time would be charged to the job.
  std::error_code ignored;
  const bool is_wrapper =
      std::filesystem::read_symlink(*found, ignored).filename() == "gridengine-wrapper";
  const std::string wrapped = concat(root, "/bin/", arch, "/sge_shepherd");
  return is_wrapper && ::access(wrapped.c_str(), X_OK) == 0 ? wrapped : *found;
}

Result<std::string> Cell::qconf(std::vector<std::string> arguments) const {
  return admin::output_of(qconf_in(*this, std::move(arguments)));
}

Result<std::vector<std::string>> Cell::list(const std::string& option) const {
  const auto outcome = admin::run_program(qconf_in(*this, {option}));
  if (!outcome) return pass(outcome);
  // An empty list is an error to qconf: "no cqueue list defined".
  const std::string_view complaint = trim(outcome->errors);
  if (outcome->status != 0 && !(complaint.starts_with("no ") && complaint.ends_with(" defined"))) {
    return fail("qconf ", option, ": ", complaint);
  }
  std::vector<std::string> names;
  for (std::string_view rest = outcome->output; !rest.empty();) {
    const std::string_view line = trim(take_until(rest, '\n'));
    if (!line.empty()) names.emplace_back(line);
  }
  return names;
}

Status Cell::load(const std::string& option, const std::string& file, std::string_view text) const {
  std::string folder = "/tmp/cputally.XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) return fail_errno("cannot create ", folder);
  const std::string path = concat(folder, '/', file);
  const auto loaded = replace_file(path, text, 0600).and_then([&] {
    return qconf({option, path});
  });
  ::unlink(path.c_str());
  ::rmdir(folder.c_str());
  return loaded ? Status() : pass(loaded);
}

}  // namespace cputally::gridengine
