#pragma once

#include <string>
#include <utility>

#include "report/reader.h"

namespace cputally::report {

constexpr std::string_view kNoSteps =
    "runs of unknown CPU time because no step is listed (sacct -X shows none)";

// A job that waits for its steps, because its own row may not show all of its CPU time.
class WaitingJob {
 public:
  bool waiting() const { return waiting_; }
  bool owns(std::string_view step) const {
    return waiting_ && step.substr(0, step.find('.')) == record_.job;
  }

  void begin(const Record& record, std::optional<Nanos> polled) {
    record_ = record;
    size_t i = 0;
    for (std::string_view* text :
         {&record_.job, &record_.node_job, &record_.name, &record_.user, &record_.group,
          &record_.account, &record_.queue, &record_.host}) {
      *text = texts_.at(i++).assign(*text);
    }
    own_unreported_ = unreported(record.cpu, polled);
    steps_ = {};
    unreported_ = {};
    has_steps_ = false;
    waiting_ = true;
  }

  void add_step(const Cpu& cpu, std::optional<Nanos> polled) {
    has_steps_ = true;
    steps_ += cpu;
    add_known(unreported_, unreported(cpu, polled));
  }

  void deliver(ReaderOutput& output) {
    if (!std::exchange(waiting_, false)) return;
    Cpu& cpu = record_.cpu;
    if (cpu.total.value_or(Nanos{}) == Nanos{} && steps_.total) cpu = steps_;
    const bool blank = cpu.total.value_or(Nanos{}) == Nanos{};
    if (const auto more = std::max(unreported_, own_unreported_)) {
      if (blank && more > Nanos{}) cpu = {};
      add_known(cpu.total, more);
    } else if (cpu.total == Nanos{} && !has_steps_ && record_.wall != Nanos{}) {
      cpu = {};
      output.remark(kNoSteps);
    }
    output.add(record_);
  }

 private:
  // A step that was killed reports no usage, but the poller has seen its total.
  static std::optional<Nanos> unreported(const Cpu& cpu, std::optional<Nanos> polled) {
    if (!polled || !cpu.total) return polled;
    if (!exceeds_ours(*polled, *cpu.total, 1)) return std::nullopt;
    return *polled - *cpu.total;
  }

  bool waiting_ = false;
  bool has_steps_ = false;
  Record record_;
  std::array<std::string, 8> texts_;
  Cpu steps_;
  std::optional<Nanos> unreported_;
  std::optional<Nanos> own_unreported_;
};

}  // namespace cputally::report
