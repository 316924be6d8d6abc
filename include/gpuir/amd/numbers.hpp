#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "gpuir/amd/signature.hpp"

// Numbers as constant operands. Nothing is rounded or truncated: a number that a slot cannot hold gives nothing.
namespace gpuir::amd::detail {

/// The bits of `value`, signed or unsigned, as a constant of 1 to 8 bytes.
constexpr std::optional<Operand> integer_constant(std::int64_t value, unsigned bytes) {
  if (bytes > 4) return Operand::constant64(static_cast<std::uint64_t>(value));
  const std::int64_t limit = std::int64_t{1} << 8 * bytes;
  if (value < -limit / 2 || value >= limit) return std::nullopt;
  return Operand::constant(static_cast<std::uint32_t>(value & (limit - 1)), bytes);
}

/// The double `bits` in a narrower IEEE format, if that holds it exactly.
constexpr std::optional<std::uint32_t> narrow_exactly(std::uint64_t bits, int exponent_bits, int fraction_bits) {
  const std::uint64_t sign = bits >> 63 << (exponent_bits + fraction_bits);
  if (bits << 1 == 0) return static_cast<std::uint32_t>(sign);
  const int all_ones = (1 << exponent_bits) - 1;
  const auto wide_exponent = static_cast<int>(bits >> 52 & 0x7ff);
  std::uint64_t fraction = bits & ((std::uint64_t{1} << 52) - 1);
  int exponent = wide_exponent - 1023 + all_ones / 2;
  int dropped = 52 - fraction_bits;
  if (wide_exponent == 0x7ff) {
    exponent = all_ones;
  } else if (exponent >= all_ones) {
    return std::nullopt;
  } else if (exponent <= 0) {
    fraction |= std::uint64_t{1} << 52;
    dropped += 1 - exponent;
    exponent = 0;
  }
  if (dropped > 52 || fraction >> dropped << dropped != fraction) return std::nullopt;
  return static_cast<std::uint32_t>(sign | static_cast<std::uint64_t>(exponent) << fraction_bits | fraction >> dropped);
}

constexpr unsigned constant_bytes(Type type) { return is_16_bit(type) ? 2 : is_64_bit(type) ? 8 : 4; }

/// The double `bits` in the float format of a slot's size. A packed 16-bit slot gets it in its low half.
constexpr std::optional<Operand> float_constant(std::uint64_t bits, Type type) {
  using enum Type;
  if (is_64_bit(type)) return Operand::constant64(bits);
  const bool is_half = is_16_bit(type) || type == v2f16 || type == v2b16;
  const std::optional<std::uint32_t> narrow = type == bf16 || type == v2bf16 ? narrow_exactly(bits, 8, 7)
                                              : is_half                      ? narrow_exactly(bits, 5, 10)
                                                                             : narrow_exactly(bits, 8, 23);
  if (!narrow) return std::nullopt;
  return Operand::constant(*narrow, constant_bytes(type));
}

}  // namespace gpuir::amd::detail
