#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>

/// Short names and bit operations for tables of instruction semantics.
namespace gpuir::sim::detail {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

template <class T>
inline constexpr unsigned bits_in = sizeof(T) * 8;

constexpr u64 low_bits(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr bool bit(u64 value, unsigned index) { return ((value >> index) & 1U) != 0; }
constexpr u64 join(u32 low, u32 high) { return u64{high} << 32U | low; }

/// `width` bits from `offset` on, extended as `T` is signed or not.
template <std::integral T>
constexpr T field(T value, unsigned offset, unsigned width) {
  if (width == 0) return 0;
  if (offset + width >= bits_in<T>) return static_cast<T>(value >> offset);
  return static_cast<T>(static_cast<T>(value << (bits_in<T> - offset - width)) >> (bits_in<T> - width));
}

template <std::unsigned_integral T>
constexpr T reverse_bits(T value) {
  T reversed = 0;
  for (unsigned i = 0; i < bits_in<T>; ++i) reversed = reversed << 1U | ((value >> i) & 1U);
  return reversed;
}

/// These three give -1 if there is no such bit.
template <std::unsigned_integral T>
constexpr i32 leading_zeros(T value) {
  return value == 0 ? -1 : std::countl_zero(value);
}
template <std::unsigned_integral T>
constexpr i32 trailing_zeros(T value) {
  return value == 0 ? -1 : std::countr_zero(value);
}
template <std::unsigned_integral T>
constexpr i32 leading_signs(T value) {
  return leading_zeros<T>(bit(value, bits_in<T> - 1) ? ~value : value);
}

/// Calls `visit` with the index of each set bit, from the lowest.
template <class Visit>
constexpr void for_each_bit(u64 mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
}

/// Which bits of a result depend on undefined bits is found by probing: the operation is repeated with other values in
/// their place. The first eight probes try every mix of zeros and ones over three sources, which is exact for bitwise
/// operations, selects and moves; the rest are noise, to reach carries and products.
inline constexpr unsigned probe_count = 16;

constexpr u64 probe_pattern(unsigned probe, unsigned source) {
  if (probe < 8) return bit(probe, source % 3) ? ~u64{0} : 0;
  const u64 noise = (probe * 8 + source) * 0x9e3779b97f4a7c15U;
  return (noise ^ noise >> 29U) * 0xbf58476d1ce4e5b9U;
}

}  // namespace gpuir::sim::detail
