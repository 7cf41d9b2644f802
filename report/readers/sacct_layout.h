// Which column of sacct's output is which, and how a line divides into them.
#pragma once

#include <string>
#include <vector>

#include "report/reader.h"

namespace cputally::report {

// clang-format off
enum class SacctColumn {
  other, id, raw_id, name, user, uid, group, gid, account, partition, state, start, end, elapsed,
  elapsed_raw, cpus, requested_cpus, allocated_tres, nodes, node_list, total_cpu, user_cpu,
  system_cpu, used_tres, free_text, count
};
// clang-format on

using SacctRow = ByName<SacctColumn>;

class SacctLayout {
 public:
  // From a header line, whose delimiter is whatever stands between its names.
  static std::optional<SacctLayout> of_header(std::string_view line);
  // From a list as sacct's --format takes it, and the first line that it describes.
  static std::optional<SacctLayout> of_fields(const ReaderOptions& options, std::string_view line);

  bool has(SacctColumn column) const { return present_[column]; }
  bool ends_with_duration() const;
  size_t size() const { return columns_.size(); }
  // As sacct prints without -P: padded, and cut to width.
  bool padded() const { return delimiter_.empty(); }

  // Returns how many fields `line` has. Its text must outlast the calls below.
  size_t split(std::string_view line);
  // Returns whether that leaves the split line with as many fields as there are columns.
  bool drop_empty_extras();
  // The field of the split line that tells a job from a step.
  std::string_view id() const { return unpadded(fields_[id_at_]); }
  // The split line's values, with the fields that it has too many given to column `stretched`.
  void assign(SacctRow& row, size_t stretched = 0) const;
  // The columns whose text may hold the delimiter.
  const std::vector<size_t>& stretchable() const { return stretchable_; }

 private:
  void add(SacctColumn column);
  std::string_view without_quotes(std::string_view line);

  std::vector<SacctColumn> columns_;
  std::vector<std::pair<size_t, SacctColumn>> used_;
  std::vector<size_t> stretchable_;
  ByName<SacctColumn, bool> present_;
  size_t id_at_ = 0;
  std::string delimiter_;
  bool closed_ = false;  // sacct -p ends each line with the delimiter too
  bool quotes_ = false;  // a spreadsheet has been at it
  Fields fields_;
  size_t count_ = 0;
  std::string unquoted_;
};

}  // namespace cputally::report
