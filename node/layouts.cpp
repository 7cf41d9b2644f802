#include "node/layouts.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "node/cgroups.h"

namespace cputally {
namespace {

constexpr std::array<Layout, 14> kLayouts{{
    {"", "cputally", "", IdForm::own, "step-"},
    {"", "cputally@*", "", IdForm::own, "step-"},
    {"", "cputally*/queue-*", "", IdForm::own, "step-"},
    {"slurm", "*slurmstepd.scope", "job_", IdForm::number, "step_", "user"},
    {"slurm", "*slurmstepd.scope", "", IdForm::sluid, "step_", "user"},
    {"slurm", "slurm*/uid_*", "job_", IdForm::number, "step_"},
    {"pbs", "jobid", "", IdForm::pbs},
    {"pbs", "*.service/jobs", "", IdForm::pbs},
    {"pbs", "pbspro", "", IdForm::pbs},
    {"pbs", "pbs_jobs", "", IdForm::pbs},
    {"pbs", "*.slice", "", IdForm::systemd},
    {"torque", "torque", "", IdForm::pbs},
    {"pbs", nullptr, "", IdForm::pbs_full},  // the stock hook's prefix is a site setting
    {"htcondor", "*", "", IdForm::slot},
}};

constexpr std::string_view kDecimal = "0123456789";

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDecimal) == std::string_view::npos;
}

bool is_pbs_id(std::string_view id) {
  std::string_view sequence = take_until(id, '.');
  if (!sequence.ends_with(']')) return is_number(sequence);
  sequence.remove_suffix(1);
  const std::string_view array = take_until(sequence, '[');
  return is_number(array) && is_number(sequence);
}

// Stricter, for where the parent's name says nothing: 12.scope is systemd's, 12.1 Grid Engine's.
bool is_full_pbs_id(std::string_view id) {
  std::string_view server = id;
  take_until(server, '.');
  constexpr std::array kOthers{".scope", ".slice", ".service", ".mount", ".socket", ".orphan"};
  return is_pbs_id(id) && !server.empty() && !is_number(server.substr(0, 1)) &&
         std::ranges::none_of(kOthers, [&](const char* suffix) { return id.ends_with(suffix); });
}

std::string_view without_suffix(std::string_view text, std::string_view suffix) {
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

std::optional<std::string> systemd_id(std::string_view parent, std::string_view name) {
  const std::string_view stem = without_suffix(parent.substr(parent.rfind('/') + 1), ".slice");
  if (!name.ends_with(".slice") || !name.starts_with(concat(stem, '-'))) return std::nullopt;
  std::string id = unescape_name(without_suffix(name, ".slice").substr(stem.size() + 1), "\\x");
  // The server's name tells a job from user-1000.slice.
  if (!is_pbs_id(id) || id.find('.') == std::string::npos) return std::nullopt;
  return id;
}

std::optional<std::string> slot_id(std::string_view name) {
  const size_t at = name.rfind("_slot", name.find('@'));
  if (at == std::string_view::npos || name.ends_with(".scope")) return std::nullopt;
  const std::string_view slot = without_suffix(name.substr(at + 1), ".slice");
  const std::string_view number = slot.substr(4, slot.find('@') - 4);
  if (!is_number(number.substr(0, 1)) ||
      number.find_first_not_of("0123456789_") != std::string_view::npos) {
    return std::nullopt;
  }
  return std::string(slot);
}

std::optional<std::string> id_in(IdForm form, std::string_view parent, std::string_view name) {
  const auto name_if = [&](bool fits) {
    return fits ? std::optional<std::string>(name) : std::nullopt;
  };
  switch (form) {
    case IdForm::number:
      return name_if(is_number(name));
    case IdForm::sluid:
      return name_if(name.size() == 14 && name[0] == 's' &&
                     name.find_first_not_of("0123456789ABCDEFGHJKMNPQRSTVWXYZ", 1) ==
                         std::string_view::npos);
    case IdForm::pbs:
      return name_if(is_pbs_id(name) && !name.ends_with(".orphan"));
    case IdForm::pbs_full:
      return name_if(is_full_pbs_id(name));
    case IdForm::systemd:
      return systemd_id(parent, name);
    case IdForm::slot:
      return slot_id(name);
    case IdForm::own: {
      const std::string_view scheduler = take_until(name, '-');
      if (scheduler == "queue" || name.empty()) return std::nullopt;
      return unescape_name(name);
    }
  }
  return std::nullopt;
}

}  // namespace

bool names_job(const JobGroup& group, std::string_view id) {
  return group.id == id || (group.layout->id == IdForm::pbs && group.id == take_until(id, '.'));
}

std::optional<uint32_t> owner_in_path(const JobGroup& group) {
  constexpr std::string_view kMark = "/uid_";
  const size_t at = group.path.rfind(kMark);
  if (at == std::string::npos || group.layout->id != IdForm::number) return std::nullopt;
  std::string_view rest = std::string_view(group.path).substr(at + kMark.size());
  return parse_number<uint32_t>(take_until(rest, '/'));
}

LayoutSet layouts_in(const std::string& parent) {
  const size_t last = parent.rfind('/') + 1;
  const size_t last_two = last < 2 ? 0 : parent.rfind('/', last - 2) + 1;
  LayoutSet set = 0;
  for (size_t i = 0; i < kLayouts.size(); ++i) {
    const char* pattern = kLayouts[i].parent;
    if (pattern == nullptr) {
      if (last == 0 && parent != ".") set |= 1U << i;
      continue;
    }
    const char* tail = &parent[std::strchr(pattern, '/') != nullptr ? last_two : last];
    if (::fnmatch(pattern, tail, FNM_NOESCAPE) == 0) set |= 1U << i;
  }
  return set;
}

std::optional<JobGroup> match_job(LayoutSet layouts, const std::string& parent,
                                  std::string_view name) {
  for (size_t i = 0; i < kLayouts.size(); ++i) {
    const Layout& layout = kLayouts[i];
    if ((layouts >> i & 1) == 0 || !name.starts_with(layout.prefix)) continue;
    auto id = id_in(layout.id, parent, name.substr(layout.prefix.size()));
    if (!id) continue;
    const auto scheduler = layout.is_ours() ? name.substr(0, name.find('-')) : layout.scheduler;
    return JobGroup{&layout, std::string(scheduler), std::move(*id), child_path(parent, name)};
  }
  return std::nullopt;
}

std::optional<StepGroup> match_step(const JobGroup& job, std::string_view name) {
  const Layout& layout = *job.layout;
  if (layout.step_prefix.empty() || !name.starts_with(layout.step_prefix)) return std::nullopt;
  StepGroup step{unescape_name(name.substr(layout.step_prefix.size())), child_path(job.path, name)};
  if (!layout.step_tasks.empty()) step.path = child_path(step.path, layout.step_tasks);
  return step;
}

std::optional<Enclosing> enclosing_job(std::string_view path, std::string_view scheduler) {
  std::optional<Enclosing> found;
  std::string parent = ".";
  while (!path.empty()) {
    const std::string_view name = take_until(path, '/');
    if (found && found->job.path == parent) {
      found->step = match_step(found->job, name);
    } else if (auto job = match_job(layouts_in(parent), parent, name);
               job && (scheduler.empty() || job->scheduler == scheduler)) {
      found = Enclosing{std::move(*job)};
    }
    parent = child_path(parent, name);
  }
  return found;
}

std::string escape_name(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string name;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       std::string_view("._-+[]").find(c) != std::string_view::npos;
    name += plain ? std::string(1, c) : std::string{'%', kHex[byte >> 4], kHex[byte & 15]};
  }
  return name;
}

std::string unescape_name(std::string_view name, std::string_view mark) {
  if (name.find(mark) == std::string_view::npos) return std::string(name);
  std::string text;
  while (!name.empty()) {
    unsigned char byte = 0;
    const size_t length = mark.size() + 2;
    const bool escaped = name.size() >= length && name.starts_with(mark) &&
                         std::from_chars(&name[mark.size()], name.data() + length, byte, 16).ptr ==
                             name.data() + length;
    text += escaped ? static_cast<char>(byte) : name[0];
    name.remove_prefix(escaped ? length : 1);
  }
  return text;
}

}  // namespace cputally
