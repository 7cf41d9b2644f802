// Finding separators and names in a line. Nearly all the time of a report is spent here.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace cputally::report {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
constexpr bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

constexpr bool all_digits(std::string_view text) {
  for (const char c : text) {
    if (!is_digit(c)) return false;
  }
  return !text.empty();
}

constexpr bool equal_in_any_case(std::string_view a, std::string_view b) {
  return a == b || std::equal(a.begin(), a.end(), b.begin(), b.end(),
                              [](char x, char y) { return to_lower(x) == to_lower(y); });
}

// As trim, but inline and quick where there is nothing to remove.
[[gnu::always_inline]] constexpr std::string_view unpadded(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  return text;
}

// One bit for each of the 16 bytes at `bytes` that is `wanted`.
inline uint64_t matches_in_16(const char* bytes, char wanted) {
#ifdef __SSE2__
  const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
  return static_cast<uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_set1_epi8(wanted))));
#else
  uint64_t bits = 0;
  for (int i = 0; i < 16; ++i) bits |= static_cast<uint64_t>(bytes[i] == wanted) << i;
  return bits;
#endif
}

// One bit for each of the up to 64 bytes of `text` from `at` that is `wanted`.
[[gnu::always_inline]] inline uint64_t matches_from(std::string_view text, size_t at, char wanted) {
  const auto in_64 = [wanted](const char* bytes) {
    return matches_in_16(bytes, wanted) | matches_in_16(bytes + 16, wanted) << 16 |
           matches_in_16(bytes + 32, wanted) << 32 | matches_in_16(bytes + 48, wanted) << 48;
  };
  const size_t left = text.size() - at;
  if (left >= 64) return in_64(text.data() + at);
  if (text.size() >= 64) return in_64(text.data() + text.size() - 64) >> (64 - left);
  std::array<char, 64> padded{};
  std::memcpy(padded.data(), text.data() + at, left);
  return in_64(padded.data()) & ((uint64_t{1} << left) - 1);
}

// A line cut at every separator. Reusing one allocates nothing.
class Fields {
 public:
  void split(std::string_view line, std::string_view separator) {
    line_ = line;
    gap_ = separator.size();
    if (starts_.size() < line.size() + 2) starts_.resize(line.size() + 2);
    uint32_t* next = starts_.data();
    *next++ = 0;
    if (separator.size() == 1) {
      for (size_t at = 0; at < line.size(); at += 64) {
        for (uint64_t bits = matches_from(line, at, separator[0]); bits != 0; bits &= bits - 1) {
          *next++ = static_cast<uint32_t>(at + 1 + std::countr_zero(bits));
        }
      }
    } else {
      for (size_t at = 0; (at = line.find(separator, at)) != std::string_view::npos;) {
        at += gap_;
        *next++ = static_cast<uint32_t>(at);
      }
    }
    *next = static_cast<uint32_t>(line.size() + gap_);
    size_ = next - starts_.data();
  }

  size_t size() const { return size_; }
  [[gnu::always_inline]] std::string_view operator[](size_t index) const {
    return between(index, index);
  }

  // Fields `first` to `last` with the separators between them.
  [[gnu::always_inline]] std::string_view between(size_t first, size_t last) const {
    return {line_.data() + starts_[first], starts_[last + 1] - starts_[first] - gap_};
  }

 private:
  std::string_view line_;
  size_t gap_ = 1;
  size_t size_ = 0;
  std::vector<uint32_t> starts_;
};

// Finds a name, in any case, among a few known ones. Built at compile time.
template <class Id>
class Names {
 public:
  struct Entry {
    std::string_view name;
    Id id{};
  };

  consteval Names(std::initializer_list<Entry> entries) {
    uint8_t count = 0;
    for (const Entry& entry : entries) {
      entries_.at(++count) = entry;
      size_t slot = hash(entry.name);
      while (slots_[slot] != 0) slot = (slot + 1) % kSlots;
      slots_[slot] = count;
    }
  }

  // Id{} for a name that is not known.
  [[gnu::always_inline]] constexpr Id operator[](std::string_view name) const {
    if (name.empty()) return Id{};
    for (size_t slot = hash(name); slots_[slot] != 0; slot = (slot + 1) % kSlots) {
      const Entry& entry = entries_[slots_[slot]];
      if (entry.name.size() == name.size() && equal_in_any_case(entry.name, name)) return entry.id;
    }
    return Id{};
  }

 private:
  static constexpr size_t kSlots = 1024;

  static constexpr size_t hash(std::string_view name) {
    const auto at = [&](size_t index) { return static_cast<uint32_t>(name[index] & 0x1f); };
    const uint32_t mixed = at(0) | at(name.size() / 2) << 5 | at(name.size() - 1) << 10 |
                           static_cast<uint32_t>(name.size()) << 15;
    return mixed * 0x9e3779b1U >> 22;
  }

  std::array<uint8_t, kSlots> slots_{};
  std::array<Entry, 40> entries_{};
};

// One value for each name of an enumeration that ends in `count`.
template <class Id, class Value = std::string_view>
class ByName {
 public:
  constexpr Value& operator[](Id id) { return values_[static_cast<size_t>(id)]; }
  constexpr const Value& operator[](Id id) const { return values_[static_cast<size_t>(id)]; }

 private:
  std::array<Value, static_cast<size_t>(Id::count)> values_{};
};

}  // namespace cputally::report
