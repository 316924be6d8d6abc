#pragma once

// The types of the operands of `Builder::emit` and `Assembler::emit`. A type says all that the rules of placement ask
// about; which register it is, or which value, is data.

#include <cstdint>

#include "gpuir/ir3/field_access.hpp"
#include "gpuir/ir3/registers.hpp"

namespace gpuir::ir3 {

enum class Place : std::uint8_t { reg, constant, relative_register, relative_const };

namespace detail {

/// With `modifier::neg` in a type: it was written `~` or `!`, not `-`. The word has one bit for all three.
inline constexpr unsigned inverted = 32;

/// Any argument of `emit`, without its type.
struct Argument {
  enum class Role : std::uint8_t { operand, integer, real, control, into };
  enum class Negation : std::uint8_t { unstated, minus, inversion };

  Role role = Role::operand;
  Operand operand{};
  Negation negation = Negation::unstated;
  Field field{};
  std::int64_t integer = 0;  ///< Also the value of `field`.
  double real = 0;
};

/// Some operand of a type, for the rules to judge at compile time.
constexpr Operand example_of(Place place, RegisterFile file, unsigned count) {
  const bool half = is_half(file);
  if (place == Place::constant) return const_operand(0, half);
  if (place != Place::reg) return place == Place::relative_const ? relative_const(1, half) : relative_register(1, half);
  if (file == file::other || file == file::other_half) return physical(reg::null.index(), half, count);
  return Value{{0}, {file, static_cast<std::uint8_t>(count * (half ? 2 : 4))}};
}

}  // namespace detail

/// `Count` registers of `File`, virtual or physical; or a const or a relative operand of its width.
template <Place Where, RegisterFile File, unsigned Count = 1, unsigned Modifiers = 0>
struct Typed {
  Operand operand{};

  static constexpr detail::Argument erased(Operand bare) {
    using enum detail::Argument::Negation;
    return {.operand = bare.with_modifiers(Modifiers & ~detail::inverted),
            .negation = Modifiers >= detail::inverted      ? inversion
                        : (Modifiers & modifier::neg) != 0 ? minus
                                                           : unstated};
  }
  static constexpr detail::Argument stand_in() { return erased(detail::example_of(Where, File, Count)); }
  constexpr detail::Argument argument() const { return erased(operand); }
};

template <unsigned Count>
using Fulls = Typed<Place::reg, file::full, Count>;
template <unsigned Count>
using Halves = Typed<Place::reg, file::half, Count>;
template <unsigned Count>
using Shareds = Typed<Place::reg, file::shared, Count>;
using Full = Fulls<1>;
using Half = Halves<1>;
using Shared = Shareds<1>;
using SharedHalf = Typed<Place::reg, file::shared_half>;
using Predicate = Typed<Place::reg, file::predicate>;
using Address = Typed<Place::reg, file::address>;
using Const = Typed<Place::constant, file::full>;
using HalfConst = Typed<Place::constant, file::half>;
using Relative = Typed<Place::relative_register, file::full>;
using HalfRelative = Typed<Place::relative_register, file::half>;
using RelativeConst = Typed<Place::relative_const, file::full>;
using HalfRelativeConst = Typed<Place::relative_const, file::half>;

template <class T>
struct Vec4 {
  T x, y, z, w;
};

namespace detail {
template <Place Where, unsigned N, bool IsHalf>
constexpr auto vec4() {
  constexpr bool is_const = Where == Place::constant;
  static_assert(is_const ? N < const_count / 4 : N < 56 || N == 63 || (N == 62 && !IsHalf),
                "register_must_exist: there are r0 to r55 and r63, and c0 to c511");
  using T = Typed<Where, file_of(reg::full(is_const ? 0 : N * 4), IsHalf)>;
  const auto at = [](unsigned c) {
    return T{is_const ? const_operand(N * 4 + c, IsHalf) : physical(N * 4 + c, IsHalf)};
  };
  return Vec4<T>{at(0), at(1), at(2), at(3)};
}
}  // namespace detail

// Physical operands, as the text spells them: `r<1>.x`, `hr<48>.y`, `c<3>.w`, `p0.x`.
template <unsigned N>
inline constexpr auto r = detail::vec4<Place::reg, N, false>();
template <unsigned N>
inline constexpr auto hr = detail::vec4<Place::reg, N, true>();
template <unsigned N>
inline constexpr auto c = detail::vec4<Place::constant, N, false>();
template <unsigned N>
inline constexpr auto hc = detail::vec4<Place::constant, N, true>();
inline constexpr Vec4<Predicate> p0 = r<62>;
inline constexpr Address a0{physical(reg::a0.index(), true)};
inline constexpr Address a1{physical(reg::a1.index(), true)};

/// A register or a const whose number, `4 * n + component`, is known only at run time.
template <class T>
constexpr T numbered(unsigned number) {
  constexpr Operand example = T::stand_in().operand;
  static_assert(!is_relative(example), "a relative operand has an offset, not a number");
  if (is_const(example)) return {const_operand(number, is_half(example))};
  // It keeps the class of its type, so that a number of another file is refused.
  const unsigned bounded = number < reg::count ? number : reg::count;
  return {Operand::physical(is_half(example) ? reg::half(bounded) : reg::full(bounded), example.register_class())};
}

/// `r<a0.x + offset>`, or another of the four relative types.
template <class T = Relative>
constexpr T relative(int offset) {
  constexpr Operand example = T::stand_in().operand;
  static_assert(is_relative(example), "expected Relative, RelativeConst or one of their halves");
  const auto bounded = static_cast<std::int16_t>(offset < INT16_MIN   ? INT16_MIN
                                                 : offset > INT16_MAX ? INT16_MAX
                                                                      : offset);
  return {is_const(example) ? relative_const(bounded, is_half(example)) : relative_register(bounded, is_half(example))};
}

/// `Count` physical registers from `first` on.
template <unsigned Count, RegisterFile File>
constexpr Typed<Place::reg, File, Count> vec(Typed<Place::reg, File> first) {
  if (!first.operand.is_physical()) return {};
  return {Operand::physical(first.operand.reg(), detail::example_of(Place::reg, File, Count).register_class())};
}

/// A value, in a given register for one use.
template <RegisterFile File, unsigned Count>
constexpr Typed<Place::reg, File, Count> pin(Typed<Place::reg, File, Count> value,
                                             Typed<Place::reg, File, Count> where) {
  value.operand.set_register(where.operand.reg());
  return value;
}

// Modifiers.
template <Place P, RegisterFile F, unsigned N, unsigned M>
constexpr Typed<P, F, N, M ^ modifier::neg> operator-(Typed<P, F, N, M> source) {
  static_assert(M < detail::inverted, "modifier_not_allowed: an operand is negated or inverted, not both");
  return {source.operand};
}
template <Place P, RegisterFile F, unsigned N, unsigned M>
constexpr Typed<P, F, N, M ^ modifier::neg ^ detail::inverted> operator~(Typed<P, F, N, M> source) {
  static_assert(M >= detail::inverted || (M & modifier::neg) == 0,
                "modifier_not_allowed: an operand is negated or inverted, not both");
  return {source.operand};
}
template <unsigned M>
constexpr auto operator!(Typed<Place::reg, file::predicate, 1, M> predicate) {
  return ~predicate;
}
template <Place P, RegisterFile F, unsigned N, unsigned M>
constexpr Typed<P, F, N, (M & ~modifier::neg) | modifier::abs> abs(Typed<P, F, N, M> source) {
  return {source.operand};
}
/// `(r)`
template <Place P, RegisterFile F, unsigned N, unsigned M>
constexpr Typed<P, F, N, M | modifier::increment> stepping(Typed<P, F, N, M> source) {
  return {source.operand};
}
/// `(last)`
template <Place P, RegisterFile F, unsigned N, unsigned M>
constexpr Typed<P, F, N, M | modifier::last> last_use(Typed<P, F, N, M> source) {
  return {source.operand};
}

/// A place in the code. Only the builder or assembler that made it can use it.
struct Label {
  std::uint32_t index = UINT32_MAX;

  static constexpr detail::Argument stand_in() { return {.operand = Operand::label({0})}; }
  constexpr detail::Argument argument() const { return {.operand = Operand::label({index})}; }
};

}  // namespace gpuir::ir3
