#include <unistd.h>

#include <filesystem>

#include "core/config.h"
#include "plugin/slurm/admin/plugstack.h"
#include "plugin/slurm/admin/setup.h"

namespace cputally::slurm {
namespace {

using admin::Finding;
using admin::Verdict;

constexpr const char* kRebuild = "build cputally against this Slurm's headers, and install it";

// The lines that name our module, with our own include followed.
Result<std::vector<StackLine>> module_lines(const std::string& stack) {
  const auto files = load_stack(stack);
  if (!files) return pass(files);
  std::vector<StackLine> found;
  for (const admin::SiteFile& file : *files) {
    for (const std::string& text : file.lines()) {
      const StackLine line = StackLine::parse(text);
      if (!line.is_ours()) continue;
      if (line.keyword != "include") {
        found.push_back(line);
        continue;
      }
      const auto ours = admin::SiteFile::load(line.path);
      if (!ours) return pass(ours);
      if (!ours->exists()) return fail(file.path(), " includes ", line.path, ", which is missing");
      for (const std::string& inner : ours->lines()) {
        if (StackLine::parse(inner).is_ours()) found.push_back(StackLine::parse(inner));
      }
    }
  }
  return found;
}

Finding examine_module(const Host& host) {
  const std::string stack = host.conf.plugstack();
  const std::string setup =
      concat("cputally setup slurm", host.conf.is_fetched_copy() ? "  # on the controller" : "");
  const auto lines = module_lines(stack);
  if (!lines) return {Verdict::failure, lines.error().message, "install cputally, then " + setup};
  if (lines->empty()) return {Verdict::failure, stack + " does not load cputally", setup};
  if (lines->size() > 1) return {Verdict::failure, stack + " loads cputally twice", setup};

  const StackLine& line = lines->front();
  if (line.keyword != "optional") {
    return {Verdict::failure,
            concat("the module is '", printable(line.keyword), "': only as 'optional' can it ",
                   "never fail a job"),
            setup};
  }
  if (!line.path.starts_with('/')) {
    return {Verdict::failure, "the module is named without its folder, where the rest is", setup};
  }
  if (const auto why = mismatch(line.path, host.release)) return {Verdict::failure, *why, kRebuild};
  const std::string step = std::filesystem::path(line.path).replace_filename("slurm_step.so");
  if (::access(step.c_str(), R_OK) != 0) return {Verdict::failure, step + " is missing", kRebuild};
  return {Verdict::ok, concat(stack, " loads the module",
                              host.release ? ", built for Slurm " + host.release->text() : "")};
}

}  // namespace

std::vector<Finding> examine_accounting(const SlurmConf& conf) {
  const auto is_off = [&](const char* key) {
    return conf.value(key).empty() || conf.value(key).ends_with("none");
  };
  std::vector<Finding> findings;
  if (is_off("JobAcctGatherType")) {
    findings.push_back({Verdict::warning,
                        "Slurm gathers no CPU time, so the figures reach only the journal",
                        "set JobAcctGatherType=jobacct_gather/linux in " + conf.path});
  }
  if (is_off("AccountingStorageType")) {
    findings.push_back({Verdict::warning,
                        "Slurm stores no accounting, so sacct has nothing to show",
                        "set AccountingStorageType=accounting_storage/slurmdbd in " + conf.path});
  }
  return findings;
}

std::vector<Finding> examine(const admin::Context& context, const Host& host) {
  std::vector<Finding> findings = examine_accounting(host.conf);
  findings.insert(findings.begin(), examine_module(host));
  const Config config = load_config(context.config).value_or(Config());
  if (host.release && !host.release->is_checked() && !config.slurm_unchecked_releases) {
    findings.push_back(
        {Verdict::warning,
         concat("cputally was not checked against Slurm ", host.release->text(),
                ", so the figures reach only the journal"),
         concat("upgrade cputally, or set slurm_unchecked_releases in ", kConfigPath)});
  }
  return findings;
}

}  // namespace cputally::slurm
