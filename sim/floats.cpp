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

}  // namespace gpuir::sim::detail
