// A record as a hundred or so bytes, for as long as this process runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/record.h"

namespace cputally::report {

// The bytes of `record`, which last until `scratch` is used again.
std::string_view pack(const Record& record, std::string& scratch);

// The record that `bytes` holds. It points into `bytes` and `shares`.
Record unpack(std::string_view bytes, std::vector<Share>& shares);

}  // namespace cputally::report
