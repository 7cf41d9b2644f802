// How figures are spelled for people.
#pragma once

#include <optional>
#include <string>

#include "core/cpu_time.h"

namespace cputally::cli {

// "0.312s", "42.1s", "12m34s", "5h06m", "12d03h", "3y120d"; "-" for unknown. At most 8 columns.
std::string human_duration(std::optional<Nanos> time);

}  // namespace cputally::cli
