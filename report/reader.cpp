#include "report/reader.h"

#include <array>

namespace cputally::report {

std::string bad_value(std::string_view name, std::string_view value, std::string_view wanted) {
  constexpr size_t kShown = 40;
  return concat(name, " \"", value.substr(0, kShown), value.size() > kShown ? "...\"" : "\"",
                " is not ", wanted);
}

std::span<const Format* const> all_formats() {
  static constexpr std::array kFormats{&kJournal, &kPbsLog,    &kCondorJson, &kGridEngineFile,
                                       &kQacct,   &kCondorAds, &kSacct};
  return kFormats;
}

}  // namespace cputally::report
