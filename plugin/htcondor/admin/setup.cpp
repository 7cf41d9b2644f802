#include "plugin/htcondor/admin/setup.h"

#include <algorithm>
#include <filesystem>

#include "admin/program.h"
#include "admin/site_file.h"
#include "core/config.h"
#include "core/file.h"
#include "plugin/htcondor/admin/lines.h"
#include "plugin/htcondor/admin/site.h"
#include "plugin/htcondor/names.h"

namespace cputally::htcondor {
namespace {

namespace fs = std::filesystem;
using admin::Plan;

constexpr size_t kLargestStub = size_t{64} << 20;

std::string lines_file(const Site& site) { return site.folder + "/cputally.conf"; }
std::string include_line(const Site& site) { return "include ifexist : " + lines_file(site); }

std::string target_of(const std::string& link) {
  std::error_code absent;
  return fs::read_symlink(link, absent);
}

void plan_link(Plan& plan, const std::string& link, const std::string& target) {
  if (target.empty()) return admin::plan_delete(plan, link);
  if (target_of(link) == target) return;
  plan.changes.push_back({concat("link ", link, " to ", target), [=]() -> Status {
                            std::error_code error;
                            fs::remove(link + ".new", error);
                            fs::create_symlink(target, link + ".new", error);
                            if (!error) fs::rename(link + ".new", link, error);
                            return error ? fail_with(error.value(), link) : Status();
                          }});
}

// The site's own value of a knob that we may have taken over.
Result<std::string> program_of_site(const Site& site, const char* name, const char* daemon,
                                    const char* link) {
  const auto value = knob(name, daemon);
  if (!value) return pass(value);
  if (value->starts_with(site.folder + '/')) return target_of(concat(site.folder, '/', link));
  if (value->find_first_of("\"\\$") != std::string::npos ||
      !(value->empty() || value->starts_with('/'))) {
    return fail(name, " is ", *value, "; make it a plain absolute path");
  }
  return *value;
}

Result<Wiring> basic_wiring(const admin::Context& context) {
  const auto config = load_config(context.config);
  if (!config) return pass(config);
  return Wiring{
      .installed = context.installed,
      .stub_folder = context.installed.libexec_dir,
      .overwrites_remote_cpu = config->htcondor_overwrite_remote_cpu && config->correct_totals};
}

// A job cannot start without its wrapper, so HTCondor gets a copy that no package removes.
Status plan_stub(Plan& plan, const Wiring& wiring) {
  const std::string& installed = wiring.installed.libexec_dir;
  const auto in_folder = [&](const char* file) { return concat(wiring.stub_folder, '/', file); };
  const auto stub = read_file(concat(installed, '/', kStubFile), kLargestStub);
  if (!stub) return fail(stub.error().message, "; install cputally's HTCondor part");
  const std::string copy = in_folder(kStubFile);
  if (Status planned = admin::plan_content(plan, copy, *stub, 0755); !planned) return planned;
  if (!plan.changes.empty()) {
    plan.changes.push_back({"check that it runs from there", [copy]() -> Status {
                              const auto ran = admin::output_of({.arguments = {copy, "/bin/true"}});
                              return ran ? Status() : pass(ran);
                            }});
  }
  plan_link(plan, in_folder(kTallyFile), concat(installed, '/', kTallyFile));
  plan_link(plan, in_folder(kSiteWrapperFile), wiring.site_wrapper);
  plan_link(plan, in_folder(kSiteStarterFile), wiring.site_starter.value_or(""));
  plan_link(plan, in_folder(kStarterFile), kStubFile);
  plan_link(plan, in_folder(kStarterUnlessV2File), kStubFile);
  return {};
}

// Our lines add to the site's, so they must be read last. No file of the site's is edited unless
// it is read after the drop-in would be.
std::string place_for_include(const Site& site) {
  const fs::path last = site.sources.back();
  const fs::path drop_in = site.drop_in;
  const bool suffices =
      !drop_in.empty() && (site.sources.size() == 1 ||
                           (last.parent_path() == drop_in.parent_path() && last <= drop_in));
  return suffices ? site.drop_in : site.sources.back();
}

// Leaves the line in `place` alone of the site's files, or in none.
Status plan_include(Plan& plan, const Site& site, const std::string& place) {
  const std::string line = include_line(site);
  for (const std::string& source : site.sources) {
    if (source == site.drop_in) {
      if (source != place) admin::plan_delete(plan, source);
      continue;
    }
    auto file = admin::SiteFile::load(source);
    if (!file) return pass(file);
    if (source == place && !file->lines().empty() && trim(file->lines().back()) == line) continue;
    file->erase_if([&](std::string_view text) { return trim(text) == line; });
    if (source == place) {
      // An open continuation would swallow the line.
      if (!file->lines().empty() && trim(file->lines().back()).ends_with('\\')) file->append("");
      file->append(line);
    }
    admin::plan_save(plan, *file,
                     source == place ? concat("end ", source, " with '", line, '\'')
                                     : concat("remove '", line, "' from ", source));
  }
  if (place.empty() || place != site.drop_in) return {};
  return admin::plan_content(plan, place, line + '\n', 0644);
}

// It fails where no daemon runs, and then there is nobody to tell.
void plan_reconfig(Plan& plan) {
  if (plan.changes.empty()) return;
  plan.changes.push_back({"run condor_reconfig, for any daemons on this host", [] {
                            admin::run_program({.arguments = {"condor_reconfig"},
                                                .deadline = std::chrono::seconds(20)});
                            return Status();
                          }});
}

Result<Plan> plan_removal(const admin::Context& /*context*/) {
  const auto site = Site::find();
  if (!site) return pass(site);
  Plan plan;
  if (const Status planned = plan_include(plan, *site, ""); !planned) return pass(planned);
  admin::plan_delete(plan, lines_file(*site));
  plan_reconfig(plan);
  if (fs::exists(site->folder)) {
    plan.notes.push_back(concat(
        "Jobs that are running now need the stub to restart from a checkpoint. Once they have "
        "ended: rm -r ",
        admin::shell_quoted(site->folder)));
  }
  return plan;
}

Result<std::string> bare_lines(const admin::Context& context) {
  return basic_wiring(context).map(configuration_lines);
}

const admin::Registration kHtcondor({.name = "htcondor",
                                     .install = plan_install,
                                     .remove = plan_removal,
                                     .print = bare_lines,
                                     .check = check_host});

}  // namespace

Result<Plan> plan_install(const admin::Context& context) {
  const auto site = Site::find();
  if (!site) return pass(site);
  auto wiring = basic_wiring(context);
  if (!wiring) return pass(wiring);
  const auto wrapper = program_of_site(*site, "USER_JOB_WRAPPER", "STARTER", kSiteWrapperFile);
  if (!wrapper) return pass(wrapper);
  if (wrapper->ends_with(kStubFile)) {
    return fail("USER_JOB_WRAPPER is ", *wrapper, " already; remove the lines that --print gave");
  }
  const auto starter = program_of_site(*site, "STARTER", "STARTD", kSiteStarterFile);
  if (!starter) return pass(starter);
  wiring->stub_folder = site->folder;
  wiring->site_wrapper = *wrapper;
  if (!starter->empty()) wiring->site_starter = *starter;
  wiring->host_suits_its_cgroups = host_suits_its_cgroups();

  Plan plan;
  const std::string lines =
      "# Written by \"cputally setup htcondor\", which overwrites any change.\n" +
      configuration_lines(*wiring);
  const Status planned =
      plan_stub(plan, *wiring)
          .and_then([&] { return admin::plan_content(plan, lines_file(*site), lines, 0644); })
          .and_then([&] { return plan_include(plan, *site, place_for_include(*site)); });
  if (!planned) return pass(planned);
  plan_reconfig(plan);
  plan.notes.emplace_back(
      "Run this on every execute host and every submit host. Jobs that start from now on are "
      "measured.");
  if (wiring->overwrites_remote_cpu) {
    plan.notes.emplace_back("A job can now set its own RemoteUserCpu and RemoteSysCpu.");
  }
  return plan;
}

}  // namespace cputally::htcondor
