// cputally-torque, which only pbs_mom runs:
//   event HOME SCRIPT SCRIPT_PID MOM_PID ARGUMENT...   from a prologue or epilogue, through the
//   hook serve HOME                                         from the resource plug-in
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "plugin/torque/common/mom_log.h"
#include "plugin/torque/common/protocol.h"
#include "plugin/torque/program/events.h"
#include "plugin/torque/program/serve.h"

namespace cputally::torque {
namespace {

enum Position { kMode = 1, kHome, kScript, kScriptPid, kMomPid, kJob };

// A site may have one script under several of Torque's names, or call one from another.
bool is_called_by_mom(const std::string& script, pid_t parent) {
  if (::geteuid() != 0 || script.find(".user") != std::string::npos ||
      script.ends_with(".precancel")) {
    return false;
  }
  std::error_code unreadable;
  const auto program = std::filesystem::read_symlink(concat("/proc/", parent, "/exe"), unreadable);
  return program.filename().string().find("pbs_mom") != std::string::npos;
}

void handle_event(std::span<char*> words) {
  const char* node_number = std::getenv("PBS_NODENUM");  // set by pbs_mom, never by the job
  const auto number = parse_number<uint32_t>(node_number != nullptr ? node_number : "");
  const auto script_pid = parse_number<pid_t>(words[kScriptPid]);
  const auto mom_pid = parse_number<pid_t>(words[kMomPid]);
  const std::string script = std::filesystem::path(words[kScript]).filename();
  const std::string job = words[kJob];
  if (!number || !script_pid || !mom_pid || job.find('/') != std::string::npos ||
      !is_called_by_mom(script, *mom_pid)) {
    return;
  }
  const Event event{words[kHome], *script_pid, *mom_pid, *number, words.subspan(kJob)};
  // One fault can show in several ways; together they make one line.
  std::string news;
  const Log::Sink log = [&](LogLevel, const std::string& line) {
    news += (news.empty() ? "" : " / ") + line;
  };
  Status handled;
  if (script.find("prologue") != std::string::npos) handled = prologue(event, log);
  if (script.find("epilogue") != std::string::npos) handled = epilogue(event, log);
  if (!handled) log(LogLevel::error, handled.error().message);
  if (!news.empty()) log_to_mom(event.home, printable(job), printable(news));
}

}  // namespace
}  // namespace cputally::torque

int main(int argc, char** argv) {
  using namespace cputally::torque;
  const std::string_view mode = argc > kHome ? argv[kMode] : "";
  if (mode == kServe) {
    serve(argv[kHome]);
  } else if (mode == "event" && argc > kJob) {
    handle_event({argv, static_cast<size_t>(argc)});
  } else {
    std::fputs("cputally-torque is for pbs_mom to run. See cputally setup --help.\n", stderr);
    return 2;
  }
}
