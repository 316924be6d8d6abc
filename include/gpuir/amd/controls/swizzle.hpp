#pragma once

#include <bit>
#include <cstdint>

// The patterns of `ds_swizzle_b32`, for its offset. Each works within 32 lanes.
namespace gpuir::amd::swizzle {

/// What a helper returns for arguments that it cannot hold. No offset field takes it.
inline constexpr std::int32_t invalid = -1;

/// Each lane reads lane `((own & keep) | set) ^ flip`.
constexpr std::int32_t bitmask(unsigned keep, unsigned set, unsigned flip) {
  return (keep | set | flip) < 32 ? static_cast<std::int32_t>(keep | set << 5 | flip << 10) : invalid;
}

/// The lanes of each group of four read these lanes of it.
constexpr std::int32_t quad_perm(unsigned a, unsigned b, unsigned c, unsigned d) {
  return (a | b | c | d) < 4 ? static_cast<std::int32_t>(0x8000 | a | b << 2 | c << 4 | d << 6) : invalid;
}

/// Swaps neighbouring groups of 1, 2, 4, 8 or 16 lanes.
constexpr std::int32_t swap(unsigned group) { return std::has_single_bit(group) ? bitmask(31, 0, group) : invalid; }

/// Reverses each group of 2, 4, 8, 16 or 32 lanes.
constexpr std::int32_t reverse(unsigned group) {
  return std::has_single_bit(group) && group > 1 ? bitmask(31, 0, group - 1) : invalid;
}

/// Each group of 2, 4, 8, 16 or 32 lanes reads its own lane `lane`.
constexpr std::int32_t broadcast(unsigned group, unsigned lane) {
  return std::has_single_bit(group) && group > 1 && lane < group ? bitmask(32 - group, lane, 0) : invalid;
}

/// From GFX9 on. Direction 0 is left, and 1 right.
constexpr std::int32_t rotate(unsigned direction, unsigned lanes) {
  return direction < 2 && lanes < 32 ? static_cast<std::int32_t>(0xc000 | direction << 10 | lanes << 5) : invalid;
}

/// From GFX9 on: the bit reversals of an FFT.
constexpr std::int32_t fft(unsigned mask) { return mask < 32 ? static_cast<std::int32_t>(0xe000 | mask) : invalid; }

}  // namespace gpuir::amd::swizzle
