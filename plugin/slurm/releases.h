// Slurm's major releases.
#pragma once

#include <string>

#include "core/text.h"

namespace cputally::slurm {

struct Release {
  unsigned year;
  unsigned month;

  // From SLURM_VERSION_NUMBER.
  static constexpr Release of(unsigned number) { return {number >> 16 & 0xff, number >> 8 & 0xff}; }

  // Whether step/record.cpp was checked against this release's source.
  constexpr bool is_checked() const {
    const unsigned number = year * 100 + month;
    return number >= 2205 && number <= 2605;
  }

  std::string text() const { return concat(year, month < 10 ? ".0" : ".", month); }
  friend constexpr bool operator==(const Release&, const Release&) = default;
};

}  // namespace cputally::slurm
