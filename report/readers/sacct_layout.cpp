#include "report/readers/sacct_layout.h"

namespace cputally::report {
namespace {

// In sacct's order, because --format takes the first name that begins with what was typed. Those
// that we do not use are here if they hold free text or come first for some abbreviation.
// clang-format off
constexpr auto kSacctColumns = [] {
  using enum SacctColumn;
  return std::to_array<std::pair<std::string_view, SacctColumn>>({
      {"Account", account}, {"AdminComment", free_text}, {"AllocCPUS", cpus}, {"AllocNodes", nodes},
      {"AllocTRES", allocated_tres}, {"Comment", free_text}, {"Constraints", free_text},
      {"Elapsed", elapsed}, {"ElapsedRaw", elapsed_raw}, {"End", end}, {"Extra", free_text},
      {"GID", gid}, {"Group", group}, {"JobID", id}, {"JobIDRaw", raw_id}, {"JobName", name},
      {"Licenses", free_text}, {"NCPUS", cpus}, {"NNodes", nodes}, {"NodeList", node_list},
      {"Partition", partition}, {"ReqCPUFreq", other}, {"ReqCPUS", requested_cpus},
      {"ReqTRES", free_text}, {"Start", start}, {"State", state}, {"StdErr", free_text},
      {"StdIn", free_text}, {"StdOut", free_text}, {"Submit", other}, {"SubmitLine", free_text},
      {"SystemComment", free_text}, {"SystemCPU", system_cpu}, {"Timelimit", other},
      {"TotalCPU", total_cpu}, {"TRESUsageInAve", other}, {"TRESUsageInTot", used_tres},
      {"UID", uid}, {"User", user}, {"UserCPU", user_cpu}, {"WorkDir", free_text}});
}();
// clang-format on

SacctColumn sacct_column(std::string_view name, bool abbreviated) {
  for (const auto& [known, column] : kSacctColumns) {
    if (equal_in_any_case(abbreviated ? known.substr(0, name.size()) : known, name)) return column;
  }
  return SacctColumn::other;
}

template <class Predicate>
std::string_view take_while(std::string_view& text, Predicate wanted) {
  const std::string_view head(text.begin(), std::ranges::find_if_not(text, wanted));
  text.remove_prefix(head.size());
  return head;
}

}  // namespace

void SacctLayout::add(SacctColumn column) {
  using enum SacctColumn;
  const size_t at = columns_.size();
  columns_.push_back(column);
  const bool has_commas = column == allocated_tres || column == used_tres || column == node_list;
  if (column == name || column == free_text || (has_commas && delimiter_ == ",")) {
    stretchable_.push_back(at);
  }
  if (column == other || column == free_text || present_[column]) return;
  if (column == id || (column == raw_id && !present_[id])) id_at_ = at;
  present_[column] = true;
  used_.emplace_back(at, column);
}

std::optional<SacctLayout> SacctLayout::of_header(std::string_view line) {
  constexpr size_t kLongestHeader = 8192;
  if (line.size() > kLongestHeader) return std::nullopt;
  SacctLayout layout;
  std::string bare(line);
  layout.quotes_ = std::erase(bare, '"') > 0;
  std::erase(bare, ' ');
  std::string_view rest = bare;
  std::vector<std::string_view> names;
  while (!rest.empty()) {
    names.push_back(take_while(rest, is_word_character));
    if (names.size() == 1) {
      std::string_view after = rest;
      layout.delimiter_ = take_while(after, [](char c) { return !is_word_character(c); });
    }
    layout.closed_ = !rest.empty();
    if (layout.closed_ && !rest.starts_with(layout.delimiter_)) return std::nullopt;
    rest.remove_prefix(layout.closed_ ? layout.delimiter_.size() : 0);
  }
  if (layout.padded()) {
    names.clear();
    for (rest = line; !rest.empty(); rest = unpadded(rest)) names.push_back(take_until(rest, ' '));
  }
  for (const std::string_view name : names) layout.add(sacct_column(name, false));
  layout.quotes_ |= layout.delimiter_.size() == 1 && layout.delimiter_ != "|";
  // A title may mention a column or two, but a header has little else.
  const bool named = layout.has(SacctColumn::id) || layout.has(SacctColumn::raw_id) ||
                     layout.has(SacctColumn::total_cpu) || layout.has(SacctColumn::user_cpu);
  const bool begins_well = !names.empty() && (layout.columns_[0] != SacctColumn::other ||
                                              line.find(' ') >= line.find(layout.delimiter_[0]));
  if (!named || layout.used_.size() < 2 || !begins_well) return std::nullopt;
  return layout;
}

std::optional<SacctLayout> SacctLayout::of_fields(const ReaderOptions& options,
                                                  std::string_view line) {
  if (!options.fields) return std::nullopt;
  std::vector<SacctColumn> columns;
  for (std::string_view list = *options.fields; !list.empty();) {
    std::string_view item = unpadded(take_until(list, ','));
    const std::string_view name = take_until(item, '%');
    if (!name.empty()) columns.push_back(sacct_column(name, true));
  }
  std::vector<std::string> delimiters{"^|^", "|", "\t", ";", ","};
  if (options.delimiter) delimiters = {*options.delimiter};
  for (const std::string& delimiter : delimiters) {
    SacctLayout layout;
    layout.delimiter_ = delimiter;
    for (const SacctColumn column : columns) layout.add(column);
    const size_t count = layout.split(line);
    layout.closed_ = count == columns.size() + 1 && line.ends_with(delimiter);
    if (count >= std::max<size_t>(columns.size(), 2)) return layout;
  }
  return std::nullopt;
}

bool SacctLayout::ends_with_duration() const {
  using enum SacctColumn;
  const SacctColumn last = columns_.back();
  return !closed_ &&
         (last == total_cpu || last == user_cpu || last == system_cpu || last == elapsed);
}

// The line with its CSV quoting undone, and NUL for each delimiter.
std::string_view SacctLayout::without_quotes(std::string_view line) {
  unquoted_.clear();
  bool inside = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const bool field_begins = unquoted_.empty() || unquoted_.back() == '\0';
    if (inside && line.substr(i).starts_with("\"\"")) {
      unquoted_ += line[i++];
    } else if (line[i] == '"' && (inside || field_begins)) {
      inside = !inside;
    } else {
      unquoted_ += !inside && line[i] == delimiter_[0] ? '\0' : line[i];
    }
  }
  return unquoted_;
}

size_t SacctLayout::split(std::string_view line) {
  if (quotes_ && line.find('"') != std::string_view::npos) {
    fields_.split(without_quotes(line), std::string_view("\0", 1));
  } else {
    fields_.split(line, delimiter_);
  }
  count_ = fields_.size();
  if (closed_ && count_ > size() && fields_[count_ - 1].empty()) --count_;
  return count_;
}

bool SacctLayout::drop_empty_extras() {
  while (count_ > size() && unpadded(fields_[count_ - 1]).empty()) --count_;
  return count_ == size();
}

void SacctLayout::assign(SacctRow& row, size_t stretched) const {
  const size_t extra = count_ - size();
  for (const auto& [at, column] : used_) {
    row[column] = unpadded(
        fields_.between(at + (at > stretched ? extra : 0), at + (at >= stretched ? extra : 0)));
  }
}

}  // namespace cputally::report
