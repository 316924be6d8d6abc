// AMD's pseudocode for these contradicts itself: it scales by 2^64 before and by 2^32 after, and only ever upward.
// This is the reading under which the sequence that LLVM emits divides correctly.
#include "gpuir/sim/amd/vector/division.hpp"

namespace gpuir::sim::amd::detail {
namespace {

template <class F>
constexpr int scale_exponent = sizeof(F) == 4 ? 64 : 128;

/// Whether `|numerator / denominator|` is below the smallest normal number.
template <class F>
bool quotient_is_tiny(F numerator, F denominator) {
  if (!std::isfinite(numerator) || !std::isfinite(denominator)) return false;
  int above = 0;
  int below = 0;
  const bool fraction_below_one = std::abs(std::frexp(numerator, &above)) < std::abs(std::frexp(denominator, &below));
  return above - below - (fraction_below_one ? 1 : 0) < std::numeric_limits<F>::min_exponent - 1;
}

}  // namespace

template <class F>
Flagged<F> scale_for_division(F value, F denominator, F numerator) {
  using Limits = std::numeric_limits<F>;
  constexpr int huge_quotient = sizeof(F) == 4 ? 96 : 768;
  const F up = std::ldexp(value, scale_exponent<F>);
  const F down = std::ldexp(value, -scale_exponent<F>);
  if (numerator == 0 || denominator == 0) return {Limits::quiet_NaN(), false};
  if (biased_exponent(numerator) - biased_exponent(denominator) >= huge_quotient)
    return {value == denominator ? up : value, true};
  if (biased_exponent(denominator) == 0) return {up, false};
  const bool tiny = quotient_is_tiny(numerator, denominator);
  if (quotient_is_tiny(F{1}, denominator)) return {!tiny || value == denominator ? down : value, tiny};
  if (tiny) return {value == numerator ? up : value, true};
  return {biased_exponent(numerator) <= (sizeof(F) == 4 ? 23 : 53) ? up : value, false};
}

template <class F>
F finish_division(F a, F b, F quotient, bool scaled) {
  if (!scaled) return std::fma(a, b, quotient);
  constexpr int scale = scale_exponent<F>;
  if (std::abs(quotient) >= 2) return std::ldexp(std::fma(a, b, quotient), scale);
  // A denormal result must be rounded once, so a sum that landed on a tie is nudged back toward the exact value.
  const F sum = std::fma(a, b, quotient);
  const F smallest_normal = std::ldexp(std::numeric_limits<F>::min(), scale);
  if (!(std::abs(sum) < smallest_normal)) return std::ldexp(sum, -scale);
  const F last_place = smallest_normal * std::numeric_limits<F>::epsilon();
  const bool at_boundary = std::fmod(sum, last_place / 2) == 0;
  const F error = std::fma(a, b, quotient - sum);
  const F nudge = at_boundary && error != 0 ? std::copysign(last_place / 4, error) : 0;
  return static_cast<F>(std::ldexp(static_cast<long double>(sum) + nudge, -scale));
}

template <class F>
F fix_up_quotient(F quotient, F denominator, F numerator) {
  using Limits = std::numeric_limits<F>;
  constexpr int vanishes = Limits::min_exponent - Limits::digits - 1;
  const F sign = std::signbit(numerator) != std::signbit(denominator) ? -1 : 1;
  if (std::isnan(numerator)) return quieted(numerator);
  if (std::isnan(denominator)) return quieted(denominator);
  if ((numerator == 0 && denominator == 0) || (std::isinf(numerator) && std::isinf(denominator)))
    return -Limits::quiet_NaN();
  if (denominator == 0 || std::isinf(numerator)) return std::copysign(Limits::infinity(), sign);
  if (numerator == 0 || std::isinf(denominator)) return std::copysign(F{0}, sign);
  if (biased_exponent(numerator) - biased_exponent(denominator) < vanishes) return std::copysign(F{0}, sign);
  return std::copysign(std::isfinite(quotient) ? quotient : Limits::infinity(), sign);
}

double two_over_pi_segment(double x, u32 segment) {
  constexpr std::array<u64, 19> fraction{0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                         0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                         0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                         0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                         0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  constexpr unsigned stored_bits = 1201;
  const int exponent = biased_exponent(x);
  const unsigned first = segment % 32 * 53 + static_cast<unsigned>(std::max(exponent - 1077, 0));
  u64 bits = 0;
  for (unsigned i = first; i < first + 53; ++i)
    bits = bits << 1U | (i < stored_bits && bit(fraction[i / 64], 63 - i % 64) ? 1 : 0);
  const RoundingScope rounding{Rounding::toward_zero};
  return std::ldexp(static_cast<double>(bits), -53 - static_cast<int>(first) + (exponent >= 1968 ? 128 : 0));
}

template Flagged<float> scale_for_division(float, float, float);
template Flagged<double> scale_for_division(double, double, double);
template float finish_division(float, float, float, bool);
template double finish_division(double, double, double, bool);
template float fix_up_quotient(float, float, float);
template double fix_up_quotient(double, double, double);

}  // namespace gpuir::sim::amd::detail
