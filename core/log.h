// Lines for an administrator. Whoever hosts the code says where they go.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "core/text.h"

namespace cputally {

enum class LogLevel { error, warning, info, debug };

class Log {
 public:
  using Sink = std::function<void(LogLevel, const std::string& line)>;

  Log() = default;
  Log(Sink sink, LogLevel most) : sink_(std::move(sink)), most_(most) {}

  template <class... Parts>
  void operator()(LogLevel level, const Parts&... parts) const {
    if (sink_ && level <= most_) sink_(level, printable(concat(parts...)));
  }

 private:
  Sink sink_;
  LogLevel most_ = LogLevel::warning;
};

}  // namespace cputally
