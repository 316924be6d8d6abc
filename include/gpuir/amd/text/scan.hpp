#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

// Reads several characters at a time, with no branch on each. Every function looks at a whole block from its pointer
// on, whatever the text's length, so those bytes must exist.
namespace gpuir::amd::detail::scan {

static_assert(std::endian::native == std::endian::little);

using Block [[gnu::vector_size(16)]] = std::uint8_t;

template <class T>
[[gnu::always_inline]] inline T load(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

/// A bit for each character for which a comparison of blocks holds.
[[gnu::always_inline]] inline unsigned matches(auto comparison) {
#ifdef __SSE2__
  using Chars [[gnu::vector_size(16)]] = char;
  return static_cast<unsigned>(__builtin_ia32_pmovmskb128(std::bit_cast<Chars>(comparison)));
#else
  unsigned bits = 0;
  for (unsigned i = 0; i < sizeof(Block); ++i) bits |= (comparison[i] & 1U) << i;
  return bits;
#endif
}

[[gnu::always_inline]] inline bool any_match(auto comparison) { return matches(comparison) != 0; }

/// The index of the first such character, or the size of a block.
[[gnu::always_inline]] inline std::size_t first_match(auto comparison) {
  return static_cast<unsigned>(std::countr_zero(matches(comparison) | 1U << sizeof(Block)));
}

[[gnu::always_inline]] inline auto word_characters(Block block) {
  return ((block | 0x20) - 'a' < 26) | (block - '0' < 10) | (block == '_');
}

/// How many letters, digits and underscores come next.
[[gnu::always_inline]] inline std::size_t word_length(const char* at) {
  for (std::size_t length = 0;; length += sizeof(Block)) {
    const std::size_t more = first_match(~word_characters(load<Block>(at + length)));
    if (more != sizeof(Block)) return length + more;
  }
}

struct SmallNumber {
  unsigned value;
  unsigned length;  ///< 0 if there is no such number.
};

/// A decimal number of up to four digits. One with a leading zero is none, since it would be octal.
[[gnu::always_inline]] inline SmallNumber small_number(const char* at) {
  const std::uint32_t digits = load<std::uint32_t>(at) ^ 0x30303030U;
  const std::uint32_t others = ((digits + 0x76767676U) | digits) & 0x80808080U;
  const auto length = static_cast<unsigned>(std::countr_zero(others | std::uint64_t{1} << 32U)) / 8;
  // With the last digit in the top byte, pairs of digits are joined, and then the two pairs.
  const auto aligned = static_cast<std::uint32_t>(std::uint64_t{digits} << (32 - 8 * length));
  const std::uint32_t pairs = (aligned * 10 + (aligned >> 8U)) & 0x00ff00ffU;
  const bool is_octal = (digits & 0xffU) == 0 && length > 1;
  return {pairs * (1 + (100U << 16U)) >> 16U, is_octal ? 0 : length};
}

/// `a == b`, with no call and few branches for texts of up to 24 characters. It reads nothing outside them.
[[gnu::always_inline]] inline bool equal(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  const auto differ = [&]<class T>(T /*piece*/, std::size_t at) {
    return load<T>(a.data() + at) ^ load<T>(b.data() + at);
  };
  constexpr std::uint64_t eight = 0;
  constexpr std::uint32_t four = 0;
  if (size >= 8 && size <= 24) return (differ(eight, 0) | differ(eight, (size - 8) / 2) | differ(eight, size - 8)) == 0;
  if (size >= 4 && size < 8) return (differ(four, 0) | differ(four, size - 4)) == 0;
  if (size >= 1 && size < 4) return a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1];
  return a == b;
}

}  // namespace gpuir::amd::detail::scan
