#include "gpuir/sim/floats.hpp"

#include <algorithm>
#include <array>
#include <cfenv>

namespace gpuir::sim::detail {

void RoundingScope::enter(Rounding rounding) {
  constexpr std::array modes{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  previous_ = std::fegetround();
  std::fesetround(modes[static_cast<unsigned>(rounding)]);
}

void RoundingScope::leave() const { std::fesetround(previous_); }

double from_half(std::uint16_t bits) {
  const std::uint64_t sign = std::uint64_t{bits} >> 15U << 63U;
  const std::uint64_t exponent = (bits >> 10U) & 31U;
  const std::uint64_t fraction = bits & 1023U;
  if (exponent == 0) return static_cast<double>(fraction) * (sign != 0 ? -0x1p-24 : 0x1p-24);
  return std::bit_cast<double>(sign | (exponent == 31 ? 2047 : exponent + 1023 - 15) << 52U | fraction << 42U);
}

std::uint16_t to_half(double value, Rounding rounding, bool saturate) {
  constexpr std::uint64_t infinity = 0x7c00;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t sign = bits >> 63U << 15U;
  const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52U) - 1);
  const int exponent = biased_exponent(value) - 1023 + 15;
  if (value == 0) return static_cast<std::uint16_t>(sign);
  if (!std::isfinite(value)) {
    const std::uint64_t payload = fraction == 0 ? 0 : std::max<std::uint64_t>(fraction >> 42U, 1);
    return static_cast<std::uint16_t>(sign | infinity | payload);
  }

  const int dropped = std::min(42 + std::max(1 - exponent, 0), 63);
  const std::uint64_t significand = fraction | std::uint64_t{1} << 52U;
  const std::uint64_t halfway = std::uint64_t{1} << (dropped - 1);
  const std::uint64_t rest = significand & (2 * halfway - 1);
  // The significand's leading one, and any carry out of rounding, add to the exponent field.
  std::uint64_t half = (static_cast<std::uint64_t>(std::max(exponent - 1, 0)) << 10U) + (significand >> dropped);
  const bool nearest = rounding == Rounding::nearest_even;
  const bool away = rounding == (sign != 0 ? Rounding::down : Rounding::up);
  if (nearest ? rest + (half & 1U) > halfway : away && rest != 0) ++half;
  const std::uint64_t largest = (nearest || away) && !saturate ? infinity : infinity - 1;
  return static_cast<std::uint16_t>(sign | std::min(half, largest));
}

std::uint16_t to_bfloat(float value) {
  if (std::isnan(value)) return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(quieted(value)) >> 16U);
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return static_cast<std::uint16_t>((bits + 0x7fffU + ((bits >> 16U) & 1U)) >> 16U);
}

double SmallFloat::decode(std::uint32_t bits) const {
  const std::uint32_t sign = 1U << (exponent_bits + fraction_bits);
  const std::uint32_t one = 1U << fraction_bits;
  const std::uint32_t magnitude = bits & (sign - 1);
  const auto exponent = static_cast<int>(magnitude >> fraction_bits);
  double value = std::ldexp(magnitude % one + (exponent != 0 ? one : 0),
                            std::max(exponent, 1) - bias - static_cast<int>(fraction_bits));
  if (specials == Specials::ieee && magnitude >= sign - one) value = magnitude == sign - one ? INFINITY : NAN;
  if (specials == Specials::one_nan && magnitude == sign - 1) value = NAN;
  if (specials == Specials::negative_zero && bits == sign) value = NAN;
  return (bits & sign) != 0 ? -value : value;
}

std::uint32_t SmallFloat::encode(double value, bool saturate) const {
  const std::uint32_t sign_bit = 1U << (exponent_bits + fraction_bits);
  const std::uint32_t one = 1U << fraction_bits;
  const std::uint32_t sign = std::signbit(value) ? sign_bit : 0;
  const std::uint32_t nan = specials == Specials::negative_zero ? sign_bit : sign | (sign_bit - 1);
  const std::uint32_t beyond = specials == Specials::ieee ? sign | (sign_bit - one) : nan;
  if (!std::isfinite(value)) return std::isnan(value) ? nan : beyond;

  // The significand's leading one, and any carry out of rounding, add to the exponent field.
  const int exponent = std::max(value == 0 ? 0 : std::ilogb(value) + bias, 1);
  const double significand = round_even(std::ldexp(std::abs(value), bias + static_cast<int>(fraction_bits) - exponent));
  const std::uint32_t magnitude =
      static_cast<std::uint32_t>(exponent - 1) * one + static_cast<std::uint32_t>(significand);
  const std::uint32_t largest = sign_bit - 1 -
                                (specials == Specials::ieee      ? one
                                 : specials == Specials::one_nan ? 1
                                                                 : 0);
  if (magnitude > largest) return saturate ? sign | largest : beyond;
  return magnitude == 0 && specials == Specials::negative_zero ? 0 : sign | magnitude;
}

}  // namespace gpuir::sim::detail
