#pragma once

#include "gpuir/sim/floats.hpp"
#include "gpuir/sim/image.hpp"
#include "gpuir/sim/ir3/lanes.hpp"

// Floats as Adreno has them: both widths flush denormals, on the way in and on the way out.
namespace gpuir::sim::ir3::detail {

using sim::detail::Rounding;

constexpr u32 width_mask(bool half) { return half ? 0xffffU : ~0U; }
constexpr u32 sign_bit(bool half) { return half ? 0x8000U : 0x80000000U; }
constexpr i32 extend_sign(u32 bits, bool half) { return half ? static_cast<i16>(bits) : static_cast<i32>(bits); }

constexpr u32 flushed(u32 bits, bool half) {
  return (bits & (half ? 0x7c00U : 0x7f800000U)) != 0 ? bits : bits & sign_bit(half);
}

inline double float_value(u32 bits, bool half) {
  return half ? from_half(static_cast<u16>(flushed(bits, true))) : std::bit_cast<float>(flushed(bits, false));
}

inline u32 rounded_bits(double value, bool half, Rounding rounding = Rounding::nearest_even) {
  if (half) return flushed(to_half(value, rounding), true);
  auto nearest = static_cast<float>(value);
  if (rounding != Rounding::nearest_even) {
    const bool up = rounding == Rounding::up || (rounding == Rounding::toward_zero && value < 0);
    if (up ? nearest < value : nearest > value) nearest = std::nextafter(nearest, up ? INFINITY : -INFINITY);
  }
  return flushed(std::bit_cast<u32>(nearest), false);
}

/// A channel of a texel, as a register of some type holds it.
inline Word to_register(u32 bits, Type type) {
  if (!is_half(type)) return {bits, 0};
  return {is_float(type) ? rounded_bits(float_value(bits, false), true) : bits & 0xffffU, 0};
}

/// The reverse, for a texel of `format`.
inline u32 from_register(u32 bits, bool half, const TexelFormat& format) {
  if (!half || format.numeric == Numeric::uint) return bits;
  return format.is_integer() ? static_cast<u32>(extend_sign(bits, true)) : rounded_bits(float_value(bits, true), false);
}

}  // namespace gpuir::sim::ir3::detail
