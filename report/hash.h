// Hashes of short names, at a third of the cost of std::hash.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace cputally::report {

// Distinct values of `more` give distinct results, and every bit of either reaches the low bits.
constexpr uint64_t mix(uint64_t hash, uint64_t more) {
  hash = (hash * 0x9e3779b97f4a7c15 + more + 1) * 0xd6e8feb86659fd93;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  return hash ^ hash >> 32;
}

// Up to this length, two texts of one length and one hash are the same.
constexpr size_t kLongestExact = 8;

inline uint64_t hash_of(std::string_view text) {
  const auto load = [&]<class Word>(Word word, size_t at) {
    std::memcpy(&word, text.data() + at, sizeof word);
    return uint64_t{word};
  };
  const size_t size = text.size();
  uint64_t hash = size;
  if (size >= 8) {
    for (size_t at = 0; at + 8 < size; at += 8) hash = mix(hash, load(uint64_t{}, at));
    return mix(hash, load(uint64_t{}, size - 8));
  }
  if (size >= 4) return mix(hash, load(uint32_t{}, 0) << 32 | load(uint32_t{}, size - 4));
  uint64_t bytes = 0;
  for (const char c : text) bytes = bytes << 8 | static_cast<unsigned char>(c);
  return mix(hash, bytes);
}

}  // namespace cputally::report
