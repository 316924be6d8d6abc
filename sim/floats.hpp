#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

/// IEEE 754 arithmetic that the host lacks, or leaves undefined.
namespace gpuir::sim::detail {

enum class Rounding : std::uint8_t { nearest_even, up, down, toward_zero };

/// Sets the host's rounding until the end of the scope.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) {
    if (rounding != Rounding::nearest_even) enter(rounding);
  }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;
  ~RoundingScope() {
    if (previous_ >= 0) leave();
  }

 private:
  void enter(Rounding rounding);
  void leave() const;

  int previous_ = -1;
};

/// Exact, and a signalling NaN stays one.
double from_half(std::uint16_t bits);
/// With `saturate`, a finite value never becomes infinite.
std::uint16_t to_half(double value, Rounding rounding = Rounding::nearest_even, bool saturate = false);

inline float from_bfloat(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
std::uint16_t to_bfloat(float value);

/// A float format of a few bits.
struct SmallFloat {
  enum class Specials : std::uint8_t {
    ieee,           ///< The highest exponent is for infinity and NaN.
    one_nan,        ///< All ones are NaN, and there is no infinity.
    negative_zero,  ///< The bits of -0 are NaN, and there is no infinity.
    none,
  };

  unsigned exponent_bits;
  unsigned fraction_bits;
  int bias;
  Specials specials;

  [[nodiscard]] constexpr unsigned bits() const { return 1 + exponent_bits + fraction_bits; }
  [[nodiscard]] double decode(std::uint32_t bits) const;
  /// Rounds to nearest even. A finite value that is too large becomes the largest if `saturate` is set or the format
  /// has no specials, and otherwise infinity or else NaN.
  [[nodiscard]] std::uint32_t encode(double value, bool saturate = false) const;
};

// The Open Compute Project's formats, and the two that came before them.
inline constexpr SmallFloat e4m3{4, 3, 7, SmallFloat::Specials::one_nan};
inline constexpr SmallFloat e5m2{5, 2, 15, SmallFloat::Specials::ieee};
inline constexpr SmallFloat e2m3{2, 3, 1, SmallFloat::Specials::none};
inline constexpr SmallFloat e3m2{3, 2, 3, SmallFloat::Specials::none};
inline constexpr SmallFloat e2m1{2, 1, 1, SmallFloat::Specials::none};
inline constexpr SmallFloat e4m3_fnuz{4, 3, 8, SmallFloat::Specials::negative_zero};
inline constexpr SmallFloat e5m2_fnuz{5, 2, 16, SmallFloat::Specials::negative_zero};

template <std::floating_point F>
using BitsOf = std::conditional_t<sizeof(F) == 4, std::uint32_t, std::uint64_t>;

template <std::floating_point F>
inline constexpr BitsOf<F> quiet_bit = BitsOf<F>{1} << (std::numeric_limits<F>::digits - 2);

template <std::floating_point F>
bool is_signalling(F value) {
  return std::isnan(value) && (std::bit_cast<BitsOf<F>>(value) & quiet_bit<F>) == 0;
}

template <std::floating_point F>
F quieted(F nan) {
  return std::bit_cast<F>(std::bit_cast<BitsOf<F>>(nan) | quiet_bit<F>);
}

/// The exponent field as it is stored.
template <std::floating_point F>
int biased_exponent(F value) {
  return static_cast<int>(std::bit_cast<BitsOf<F>>(value) << 1U >> std::numeric_limits<F>::digits);
}

template <std::floating_point F>
F flush_denormal(F value) {
  return std::abs(value) < std::numeric_limits<F>::min() ? std::copysign(F{0}, value) : value;
}

/// The nearest whole number, whatever the current rounding.
template <std::floating_point F>
F round_even(F value) {
  const F away = std::round(value);
  return std::abs(away - value) == F{0.5} ? 2 * std::round(value / 2) : away;
}

/// Truncates, saturates, and turns NaN into 0.
template <std::integral I>
I to_integer(double value) {
  using Limits = std::numeric_limits<I>;
  if (std::isnan(value)) return 0;
  if (value <= Limits::min()) return Limits::min();
  return value >= Limits::max() ? Limits::max() : static_cast<I>(value);
}

}  // namespace gpuir::sim::detail
