#include "plugin/slurm/admin/setup.h"

#include <unistd.h>

#include <algorithm>

#include "admin/program.h"
#include "plugin/slurm/admin/plugstack.h"

namespace cputally::slurm {
namespace {

// A comment also keeps a CRLF file's carriage return out of the path, where Slurm would leave it.
constexpr std::string_view kAddedLine = " # added by cputally setup";
constexpr std::string_view kMadeFile = " # cputally setup made this file";

Result<std::vector<admin::SiteFile>> editable_stack(const SlurmConf& conf) {
  if (conf.is_fetched_copy()) {
    return fail("this node fetches its Slurm configuration from the controller: run setup there. ",
                "A compute node needs only the installed files");
  }
  return load_stack(conf.plugstack());
}

bool names_us(std::string_view line) { return StackLine::parse(line).is_ours(); }

// slurmstepd reads the stack afresh for every step, so only fetched copies need anything more.
void plan_distribution(admin::Plan& plan, const SlurmConf& conf) {
  if (!conf.serves_configless()) {
    plan.notes.push_back(concat("Every compute node reads its own ", conf.plugstack(),
                                ". Unless they share this one, run setup on each, or copy the ",
                                "file to them. No daemon needs a restart."));
    return;
  }
  plan.notes.emplace_back(
      "Slurm is configless here, so setup belongs on the controller, and on any backup controller "
      "with files of its own. Nodes get the change with 'scontrol reconfigure', or when slurmd "
      "starts.");
  if (plan.changes.empty()) return;
  plan.changes.push_back(
      {"send it to the nodes with 'scontrol reconfigure'", []() -> Status {
         const auto done = admin::output_of(
             {.arguments = {find_slurm_program("scontrol").value_or("scontrol"), "reconfigure"}});
         if (done) return {};
         return fail(done.error().message,
                     "; run 'scontrol reconfigure' when the controller is up");
       }});
}

// Keeps the first line that loads this installation as optional, and erases our other lines.
bool keep_one_line(admin::SiteFile& file, const admin::Installation& installed, bool is_kept) {
  file.erase_if([&](std::string_view text) {
    const StackLine line = StackLine::parse(text);
    const bool is_right = (line.keyword == "include" && line.path == list_path(installed)) ||
                          (line.keyword == "optional" && line.path == module_path(installed));
    return line.is_ours() && (!is_right || std::exchange(is_kept, true));
  });
  return is_kept;
}

}  // namespace

Result<admin::Plan> plan_install(const admin::Context& context, const Host& host) {
  const auto line = stack_line(context.installed);
  if (!line) return pass(line);
  auto files = editable_stack(host.conf);
  if (!files) return pass(files);
  const std::string module = module_path(context.installed);
  const bool has_module = ::access(module.c_str(), F_OK) == 0;
  if (const auto why = mismatch(module, host.release); why && (has_module || host.runs_jobs)) {
    return fail(*why, ": build cputally against this Slurm's headers, and install it");
  }

  admin::Plan plan;
  admin::SiteFile& top = files->front();
  const bool is_our_file = !top.exists() || top.text().find(kMadeFile) != std::string::npos;
  bool is_listed = false;
  for (admin::SiteFile& file : *files)
    is_listed = keep_one_line(file, context.installed, is_listed);
  if (!is_listed) {
    const bool replaces = top.edited();
    top.append(concat(*line, is_our_file ? kMadeFile : kAddedLine));
    plan_save(plan, top,
              replaces ? concat("replace cputally's line in ", top.path(), " with '", *line, "'")
                       : concat("add '", *line, "' to ", top.path()));
  }
  for (const admin::SiteFile& file : *files) {
    if (is_listed || &file != &top) {
      plan_save(plan, file, "take cputally's other line out of " + file.path());
    }
  }
  plan_distribution(plan, host.conf);
  plan.notes.emplace_back(
      "Steps that start from now on are measured, on each node that has cputally installed. Steps "
      "already running keep Slurm's own figures.");
  for (const admin::Finding& finding : examine_accounting(host.conf)) {
    plan.notes.push_back(concat(finding.text, ": ", finding.fix, "."));
  }
  return plan;
}

Result<admin::Plan> plan_removal(const admin::Context& /*context*/, const Host& host) {
  auto files = editable_stack(host.conf);
  if (!files) return pass(files);
  admin::Plan plan;
  for (admin::SiteFile& file : *files) {
    const bool is_our_file = file.text().find(kMadeFile) != std::string::npos;
    if (file.erase_if(names_us) > 0 && is_our_file && file.lines().empty()) {
      plan_delete(plan, file.path());
    } else {
      plan_save(plan, file, "take cputally's line out of " + file.path());
    }
  }
  plan_distribution(plan, host.conf);
  plan.notes.emplace_back(
      "Steps that are running keep the module, and get its figures when they end. The installed "
      "files can be removed at once.");
  return plan;
}

}  // namespace cputally::slurm
