#include "plugin/torque/admin/scripts.h"

#include <unistd.h>

#include <filesystem>
#include <set>

#include "admin/program.h"
#include "admin/site_file.h"
#include "core/file.h"
#include "plugin/torque/common/protocol.h"
#include "plugin/torque/common/settings.h"

namespace cputally::torque {
namespace {

namespace fs = std::filesystem;

// Ends before beginnings, so that no job is begun that would not be ended.
constexpr const char* kScripts[] = {"epilogue", "epilogue.parallel", "prologue",
                                    "prologue.parallel"};
constexpr size_t kLargestScript = size_t{1} << 30;  // it may be a compiled program

// Not NAME.site, which "qsub -T site" would run in place of NAME.
std::string kept_path(const fs::path& script) {
  return script.parent_path() / ("site." + script.filename().string());
}

std::string new_script(const std::string& home) {
  return concat("#!/bin/sh\n", hook_line(home), '\n');
}

std::string wrapper(const std::string& home, const fs::path& script) {
  return concat(new_script(home), "exec ", admin::shell_quoted(kept_path(script)), " \"$@\"\n");
}

// A line added to such a script leaves its name, its folder and its parent as they were.
bool is_shell_script(std::string_view text) {
  std::string_view first = trim(take_until(text, '\n'));
  if (!first.starts_with("#!")) return false;
  first = trim(first.substr(2));
  std::string name = fs::path(take_until(first, ' ')).filename();
  if (name == "env") name = fs::path(trim(first)).filename();
  // Tcl and others start as a shell script that hands itself over to them.
  for (int lines = 0; lines < 4; ++lines) {
    const std::string_view line = take_until(text, '\n');
    if (line.find("exec") != std::string_view::npos && line.find("$0") != std::string_view::npos) {
      return false;
    }
  }
  return name == "sh" || name == "bash" || name == "dash" || name == "ksh" || name == "zsh";
}

bool has_another_name(const fs::path& script) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(script.parent_path(), ignored)) {
    const fs::path& other = entry.path();
    const std::string name = other.filename();
    if ((name.starts_with("prologue") || name.starts_with("epilogue")) && other != script &&
        fs::equivalent(other, script, ignored)) {
      return true;
    }
  }
  return false;
}

Status plan_wrapping(admin::Plan& plan, const std::string& home, const fs::path& script) {
  if (has_another_name(script)) {
    return fail(script.string(), " is no shell script, and may act on the name it is called by. ",
                "Have it first run ", hook_path(home), " with its own path, its pid, its parent's ",
                "pid and its arguments. Then run this again.");
  }
  const std::string kept = kept_path(script);
  plan.changes.push_back(
      {concat("move ", script.string(), " to ", kept, ", and call it from there"),
       [script, kept, text = wrapper(home, script)]() -> Status {
         ::unlink(kept.c_str());
         if (::link(script.c_str(), kept.c_str()) != 0) return fail_errno(kept);
         return replace_file(script, text, 0500);
       }});
  return {};
}

}  // namespace

std::string hook_text(const std::string& home, const std::string& program) {
  return concat(
      "#!/bin/sh\n"
      "# Written by cputally setup torque. Arguments: the path and pid of a prologue or epilogue,\n"
      "# its parent's pid, and its own arguments.\n"
      "PATH=/usr/bin:/bin\n"
      "home=",
      admin::shell_quoted(home),
      "\n"
      "program=",
      admin::shell_quoted(program),
      "\n"
      "timeout -s KILL 1.9 \"$program\" event \"$home\" \"$@\" && exit\n"
      "status=$?\n"
      "case $1 in *epilogue*) [ -e \"",
      kRunDirectory,
      "/$4\" ] || exit 0 ;; esac\n"
      "printf '%s;01;   cputally;Job;%s;cputally: %s\\n' \"$(date '+%m/%d/%Y %T.000')\" \"$4\" \\\n"
      "  \"$program is missing, fails or hangs (status $status). Run cputally doctor.\" \\\n"
      "  >>\"$home/mom_logs/$(date +%Y%m%d)\"\n"
      "exit 0\n");
}

std::string hook_line(const std::string& home) {
  return concat(admin::shell_quoted(hook_path(home)),
                R"( "$0" $$ "$PPID" "$@" </dev/null >/dev/null 2>&1 || :)");
}

Status plan_hooking(admin::Plan& plan, const std::string& home) {
  std::set<fs::path> seen;
  for (const char* name : kScripts) {
    const fs::path script = concat(home, "/mom_priv/", name);
    std::error_code absent;
    if (!fs::exists(fs::symlink_status(script, absent))) {
      if (auto planned = plan_content(plan, script, new_script(home), 0500); !planned) {
        return planned;
      }
      continue;
    }
    const auto text = read_file(script, kLargestScript);
    if (!text) return pass(text);
    if (text->find(hook_path(home)) != std::string::npos) continue;
    if (!is_shell_script(*text)) {
      if (auto planned = plan_wrapping(plan, home, script); !planned) return planned;
    } else if (seen.insert(fs::canonical(script, absent)).second) {
      auto file = admin::SiteFile::load(script);
      if (!file) return pass(file);
      file->insert(1, hook_line(home));
      plan_save(plan, *file, concat("call ", hook_path(home), " from ", script.string()));
    }
  }
  return {};
}

Status plan_unhooking(admin::Plan& plan, const std::string& home) {
  std::set<fs::path> seen;
  for (size_t i = std::size(kScripts); i-- > 0;) {
    const fs::path script = concat(home, "/mom_priv/", kScripts[i]);
    const auto text = read_file(script, kLargestScript);
    if (!text && text.error().code == ENOENT) continue;
    if (!text) return pass(text);
    std::error_code ignored;
    if (*text == new_script(home) && !fs::is_symlink(script, ignored) &&
        !has_another_name(script)) {
      plan_delete(plan, script);
    } else if (*text == wrapper(home, script)) {
      plan.changes.push_back({concat("move ", kept_path(script), " back"), [script]() -> Status {
                                if (::rename(kept_path(script).c_str(), script.c_str()) == 0)
                                  return {};
                                return fail_errno(kept_path(script));
                              }});
    } else if (text->find(hook_line(home)) != std::string::npos &&
               seen.insert(fs::canonical(script, ignored)).second) {
      auto file = admin::SiteFile::load(script);
      if (!file) return pass(file);
      file->erase_if([&](std::string_view line) { return trim(line) == hook_line(home); });
      plan_save(plan, *file, concat("take our line out of ", script.string()));
    }
  }
  return {};
}

}  // namespace cputally::torque
