// The typed values of `Builder`, and what can be computed from them. Each function is one call to `Recorder`.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/ssa/writer.hpp"

namespace gpuir::ssa {

/// Stands for a 16-bit float, which C++20 lacks. It has no literals: use `convert`.
struct Half {};

namespace detail {

class Recorder;

/// A value and the builder that it belongs to, or else a literal; or neither, if it was never given a value.
struct Handle {
  Recorder* recorder = nullptr;
  Value value{};
  Type literal_type = Type::none;
  std::uint64_t literal = 0;

  bool is_given() const { return recorder != nullptr || literal_type != Type::none; }
};

/// The untyped layer of the builder. It drops what cannot be reached, and remembers misuse for `finish`.
class Recorder : public Writer {
 public:
  Errors errors;

  void misuse(std::string message) {
    errors.push_back({ErrorCode::malformed, std::move(message), function.location(place)});
  }

  Value resolve(const Handle& handle) {
    if (handle.recorder == this && handle.value.index < function.size()) return handle.value;
    if (handle.literal_type != Type::none) return append(make_constant(handle.literal_type, handle.literal));
    misuse("an operand was never given a value, or belongs to another builder");
    return append({.op = Op::undef, .type = Type::b32});
  }

  Handle record(const Instruction& instruction, std::initializer_list<Handle> operands = {}) {
    return record(instruction, std::span{operands.begin(), operands.size()});
  }

  Handle record(const Instruction& instruction, std::span<const Handle> operands) {
    values_.clear();
    for (const Handle& operand : operands) values_.push_back(resolve(operand));
    if (reachable()) return {this, append(instruction, values_)};
    if (instruction.type == Type::none) return {this, Value{}};
    return {this, append({.op = Op::undef, .type = scalar_of(instruction.type)})};
  }

  /// A vector of the scalars, or the only one.
  Handle join(Type scalar, std::span<const Handle> scalars) {
    if (scalars.size() == 1) return scalars[0];
    return record({.op = Op::construct, .type = vector_of(scalar, static_cast<unsigned>(scalars.size()))}, scalars);
  }

  Handle extract(Type scalar, const Handle& vector, unsigned index) {
    return record({.op = Op::extract, .type = scalar, .index = index}, {vector});
  }

 private:
  std::vector<Value> values_;
};

/// Records an instruction with the builder of its operands.
inline Handle record(const Instruction& instruction, std::initializer_list<Handle> operands) {
  for (const Handle& operand : operands) {
    if (operand.recorder != nullptr) return operand.recorder->record(instruction, operands);
  }
  return {};
}

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;
template <class T>
concept Float = std::same_as<T, Half> || std::same_as<T, float> || std::same_as<T, double>;
template <class T>
concept Number = Integer<T> || Float<T>;

template <class T>
inline constexpr Type type_of = std::same_as<T, bool>   ? Type::b1
                                : std::same_as<T, Half> ? Type::b16
                                                        : type_with_bits(8 * sizeof(T));

/// The operation for `T`'s kind of number.
template <class T>
constexpr Op by_kind(Op if_unsigned, Op if_signed, Op if_float) {
  return Float<T> ? if_float : std::is_signed_v<T> ? if_signed : if_unsigned;
}

/// A literal that can stand for a `T`: `1` for an integer or a float, but `1.5` only for a float.
template <class Literal, class T>
concept LiteralOf = (Integer<Literal> && Integer<T>) || (std::same_as<Literal, bool> && std::same_as<T, bool>) ||
                    ((Integer<Literal> || std::floating_point<Literal>) && std::floating_point<T>);

}  // namespace detail

template <class T>
class Typed;

/// A parameter that takes a `Typed<T>` or a C++ literal.
template <class T>
struct Operand {
  Operand(Typed<T> value) : handle(value.handle()) {}
  template <detail::LiteralOf<T> Literal>
  Operand(Literal literal) : handle{.literal_type = detail::type_of<T>} {
    if constexpr (std::floating_point<T>) {
      handle.literal =
          std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(static_cast<T>(literal));
    } else {
      handle.literal = static_cast<std::uint64_t>(literal);
    }
  }

  detail::Handle handle;
};

namespace detail {

template <class Result, class... Operands>
Typed<Result> apply(Op op, Operands... operands) {
  return Typed<Result>{record({.op = op, .type = type_of<Result>}, {operands.handle...})};
}

/// An operand whose type follows from another parameter.
template <class T>
using Like = std::type_identity_t<Operand<T>>;

}  // namespace detail

/// An immutable value of a kernel that is being built. It must not outlive its builder, and can be used only where it
/// has certainly been computed: pass results out of an if or a loop in a variable.
template <class T>
class Typed {
  using In = Operand<T>;
  using Count = Operand<std::uint32_t>;
  using Truth = Typed<bool>;
  static constexpr bool is_integer = detail::Integer<T>;
  static constexpr bool is_number = detail::Number<T>;
  static constexpr bool is_bool = std::same_as<T, bool>;
  static constexpr Op pick(Op if_unsigned, Op if_signed, Op if_float) {
    return detail::by_kind<T>(if_unsigned, if_signed, if_float);
  }

 public:
  using Scalar = T;

  Typed() = default;
  explicit Typed(detail::Handle handle) : handle_(handle) {}
  const detail::Handle& handle() const { return handle_; }

  // clang-format off
  friend Typed operator+(In a, In b) requires is_number { return detail::apply<T>(pick(Op::add, Op::add, Op::fadd), a, b); }
  friend Typed operator-(In a, In b) requires is_number { return detail::apply<T>(pick(Op::sub, Op::sub, Op::fsub), a, b); }
  friend Typed operator*(In a, In b) requires is_number { return detail::apply<T>(pick(Op::mul, Op::mul, Op::fmul), a, b); }
  friend Typed operator/(In a, In b) requires is_number { return detail::apply<T>(pick(Op::div_u, Op::div_s, Op::fdiv), a, b); }
  friend Typed operator%(In a, In b) requires is_number { return detail::apply<T>(pick(Op::rem_u, Op::rem_s, Op::frem), a, b); }
  friend Typed operator&(In a, In b) requires(is_integer || is_bool) { return detail::apply<T>(Op::and_, a, b); }
  friend Typed operator|(In a, In b) requires(is_integer || is_bool) { return detail::apply<T>(Op::or_, a, b); }
  friend Typed operator^(In a, In b) requires(is_integer || is_bool) { return detail::apply<T>(Op::xor_, a, b); }
  friend Truth operator<(In a, In b) requires is_number { return detail::apply<bool>(pick(Op::lt_u, Op::lt_s, Op::flt), a, b); }
  friend Truth operator<=(In a, In b) requires is_number { return detail::apply<bool>(pick(Op::le_u, Op::le_s, Op::fle), a, b); }
  friend Truth operator>(In a, In b) requires is_number { return Typed{b.handle} < a; }
  friend Truth operator>=(In a, In b) requires is_number { return Typed{b.handle} <= a; }
  friend Truth operator==(In a, In b) { return is_bool ? !(Typed{a.handle} != b) : detail::apply<bool>(pick(Op::eq, Op::eq, Op::feq), a, b); }
  friend Truth operator!=(In a, In b) { return detail::apply<bool>(is_bool ? Op::xor_ : pick(Op::ne, Op::ne, Op::fne_u), a, b); }
  Typed operator<<(Count count) const requires is_integer { return detail::apply<T>(Op::shl, In{*this}, count); }
  Typed operator>>(Count count) const requires is_integer { return detail::apply<T>(pick(Op::shr_u, Op::shr_s, {}), In{*this}, count); }
  Typed operator~() const requires is_integer { return detail::apply<T>(Op::not_, In{*this}); }
  Typed operator!() const requires is_bool { return detail::apply<T>(Op::not_, In{*this}); }
  Typed operator-() const requires is_integer { return 0 - *this; }
  Typed operator-() const requires detail::Float<T> { return detail::apply<T>(Op::fneg, In{*this}); }
  // clang-format on

 private:
  detail::Handle handle_;
};

using Bool = Typed<bool>;
using U8 = Typed<std::uint8_t>;
using I8 = Typed<std::int8_t>;
using U16 = Typed<std::uint16_t>;
using I16 = Typed<std::int16_t>;
using U32 = Typed<std::uint32_t>;
using I32 = Typed<std::int32_t>;
using U64 = Typed<std::uint64_t>;
using I64 = Typed<std::int64_t>;
using F16 = Typed<Half>;
using F32 = Typed<float>;
using F64 = Typed<double>;

/// The same bits as another type of the same width, at no cost.
template <class To, detail::Number From>
  requires(detail::type_of<typename To::Scalar> == detail::type_of<From>)
To bit_cast(Typed<From> value) {
  return To{value.handle()};
}

/// If both choices are literals, name the type: `select<float>(c, 1, 0)`.
template <class T>
Typed<T> select(Bool condition, detail::Like<T> a, detail::Like<T> b) {
  return detail::apply<T>(Op::select, Operand<bool>{condition}, a, b);
}
template <class T>
Typed<T> select(Bool condition, Typed<T> a, detail::Like<T> b) {
  return select<T>(condition, Operand<T>{a}, b);
}

/// Converts a number as `static_cast` does.
template <class To, detail::Number From>
  requires detail::Number<typename To::Scalar>
To convert(Typed<From> value) {
  using T = typename To::Scalar;
  constexpr Type from = detail::type_of<From>, to = detail::type_of<T>;
  if (detail::Float<From> == detail::Float<T> && from == to) return To{value.handle()};
  constexpr Op resize = to < from ? Op::trunc : detail::by_kind<From>(Op::zext, Op::sext, {});
  constexpr Op to_float = detail::by_kind<From>(Op::u_to_f, Op::s_to_f, Op::f_to_f);
  constexpr Op to_integer = detail::Float<From> ? detail::by_kind<T>(Op::f_to_u, Op::f_to_s, {}) : resize;
  return detail::apply<T>(detail::Float<T> ? to_float : to_integer, Operand<From>{value});
}

template <detail::Number T>
Typed<T> min(Typed<T> a, detail::Like<T> b) {
  return detail::apply<T>(detail::by_kind<T>(Op::min_u, Op::min_s, Op::fmin), Operand<T>{a}, b);
}
template <detail::Number T>
Typed<T> max(Typed<T> a, detail::Like<T> b) {
  return detail::apply<T>(detail::by_kind<T>(Op::max_u, Op::max_s, Op::fmax), Operand<T>{a}, b);
}
template <detail::Integer T>
Typed<T> mul_high(Typed<T> a, detail::Like<T> b) {
  return detail::apply<T>(detail::by_kind<T>(Op::mul_high_u, Op::mul_high_s, {}), Operand<T>{a}, b);
}
template <std::signed_integral T>
Typed<T> abs(Typed<T> a) {
  return max(a, -a);
}
template <detail::Float T>
Typed<T> fma(Typed<T> a, detail::Like<T> b, detail::Like<T> c) {
  return detail::apply<T>(Op::fma, Operand<T>{a}, b, c);
}
template <detail::Float T>
Typed<T> pow(Typed<T> a, detail::Like<T> b) {
  return detail::apply<T>(Op::pow, Operand<T>{a}, b);
}
template <detail::Float T>
Typed<T> atan2(Typed<T> y, detail::Like<T> x) {
  return detail::apply<T>(Op::atan2, Operand<T>{y}, x);
}

#define GPUIR_SSA_UNARY(Kind, Result, function, op)          \
  template <detail::Kind T>                                  \
  Typed<Result> function(Typed<T> value) {                   \
    return detail::apply<Result>(Op::op, Operand<T>{value}); \
  }
GPUIR_SSA_UNARY(Integer, std::uint32_t, popcount, popcount)
GPUIR_SSA_UNARY(Integer, std::int32_t, find_msb, find_msb)
GPUIR_SSA_UNARY(Integer, std::int32_t, find_lsb, find_lsb)
GPUIR_SSA_UNARY(Integer, T, reverse_bits, reverse_bits)
GPUIR_SSA_UNARY(Float, T, abs, fabs)
GPUIR_SSA_UNARY(Float, T, floor, floor)
GPUIR_SSA_UNARY(Float, T, ceil, ceil)
GPUIR_SSA_UNARY(Float, T, trunc, ftrunc)
GPUIR_SSA_UNARY(Float, T, round_even, round_even)
GPUIR_SSA_UNARY(Float, T, fract, fract)
GPUIR_SSA_UNARY(Float, T, sqrt, sqrt)
GPUIR_SSA_UNARY(Float, T, rsq, rsq)
GPUIR_SSA_UNARY(Float, T, exp, exp)
GPUIR_SSA_UNARY(Float, T, exp2, exp2)
GPUIR_SSA_UNARY(Float, T, log, log)
GPUIR_SSA_UNARY(Float, T, log2, log2)
GPUIR_SSA_UNARY(Float, T, sin, sin)
GPUIR_SSA_UNARY(Float, T, cos, cos)
GPUIR_SSA_UNARY(Float, T, tan, tan)
GPUIR_SSA_UNARY(Float, T, tanh, tanh)
GPUIR_SSA_UNARY(Float, T, ddx, ddx)
GPUIR_SSA_UNARY(Float, T, ddy, ddy)
GPUIR_SSA_UNARY(Float, T, ddx_fine, ddx_fine)
GPUIR_SSA_UNARY(Float, T, ddy_fine, ddy_fine)
#undef GPUIR_SSA_UNARY

}  // namespace gpuir::ssa
