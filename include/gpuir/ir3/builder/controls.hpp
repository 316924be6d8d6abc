#pragma once

// What follows the operands of `emit`, and the opcodes as types.

#include <cstdint>
#include <type_traits>

#include "gpuir/ir3/builder/values.hpp"
#include "gpuir/ir3/opcode.hpp"

namespace gpuir::ir3 {

template <Opcode O>
struct Op {
  constexpr operator Opcode() const { return O; }
};

/// They have a namespace of their own, as `sin`, `end` and `kill` are taken.
namespace op {
#define GPUIR_OP(name, ...) inline constexpr Op<Opcode::name> name;
#include "gpuir/ir3/opcodes.inc"
}  // namespace op

namespace detail {

template <class T>
constexpr Argument argument(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return {.role = Argument::Role::real, .real = static_cast<double>(value)};
  } else if constexpr (std::is_integral_v<T>) {
    // No field or immediate holds the largest numbers, so they may all be one.
    const bool is_huge = value > 0 && static_cast<std::uint64_t>(value) > INT64_MAX;
    return {.role = Argument::Role::integer, .integer = is_huge ? INT64_MAX : static_cast<std::int64_t>(value)};
  } else if constexpr (std::is_same_v<T, Operand>) {
    return {.operand = value};
  } else {
    return value.argument();
  }
}

/// An argument of the same type that no rule refuses for its value.
template <class T>
constexpr Argument stand_in() {
  static_assert(!std::is_same_v<T, Operand>, "an untyped operand needs an opcode of type Opcode");
  if constexpr (std::is_arithmetic_v<T>) {
    return argument(T{});
  } else {
    return T::stand_in();
  }
}

template <auto Value>
struct Lifted {
  static constexpr Argument stand_in() { return detail::argument(Value); }
  static constexpr Argument argument() { return stand_in(); }
};

/// A field whose value is part of the type.
template <Field F, auto Value = 1>
struct Control {
  static constexpr Argument stand_in() {
    return {.role = Argument::Role::control, .field = F, .integer = static_cast<std::int64_t>(Value)};
  }
  static constexpr Argument argument() { return stand_in(); }
};

/// A field whose value is known only at run time.
template <Field F>
struct Setting {
  std::int64_t value = 0;

  static constexpr Argument stand_in() { return Setting{}.argument(); }
  constexpr Argument argument() const { return {.role = Argument::Role::control, .field = F, .integer = value}; }
};

template <class T>
struct Into {
  Operand where{};

  static constexpr Argument stand_in() { return {.role = Argument::Role::into, .operand = T::stand_in().operand}; }
  constexpr Argument argument() const {
    // Only a value can be left to the allocator.
    const Operand example = stand_in().operand;
    const bool is_free = where.is_none() && example.is_value() && !example.is_in(file::address);
    return {.role = Argument::Role::into, .operand = is_free ? example : where};
  }
};

}  // namespace detail

/// A number, or an `offset(n)`, as a type, so that the compiler checks its value too.
template <auto Value>
inline constexpr detail::Lifted<Value> imm;

/// For `Builder`: the type of the result, as in `into(Predicate{})`, or its register, as in `into(r<4>.x)`.
template <Place Where, RegisterFile File, unsigned Count>
constexpr detail::Into<Typed<Where, File, Count>> into(Typed<Where, File, Count> result) {
  return {result.operand};
}

#define GPUIR_CONTROL(name, field, ...) \
  inline constexpr detail::Control<detail::Field::field __VA_OPT__(, ) __VA_ARGS__> name
GPUIR_CONTROL(sy, sy);
GPUIR_CONTROL(ss, ss);
GPUIR_CONTROL(jp, jp);
GPUIR_CONTROL(sat, sat);
GPUIR_CONTROL(ul, ul);
GPUIR_CONTROL(ei, ei);
GPUIR_CONTROL(end_helpers, eq);
GPUIR_CONTROL(lt, condition, Condition::lt);
GPUIR_CONTROL(le, condition, Condition::le);
GPUIR_CONTROL(gt, condition, Condition::gt);
GPUIR_CONTROL(ge, condition, Condition::ge);
GPUIR_CONTROL(eq, condition, Condition::eq);
GPUIR_CONTROL(ne, condition, Condition::ne);
GPUIR_CONTROL(mixed, mixed);
GPUIR_CONTROL(high, high);
GPUIR_CONTROL(three_d, three_d);
GPUIR_CONTROL(arrayed, array);
GPUIR_CONTROL(texel_offsets, offsets);
GPUIR_CONTROL(projected, projected);
GPUIR_CONTROL(shadow, shadow);
GPUIR_CONTROL(vectored, vector);
GPUIR_CONTROL(linear, linear);
GPUIR_CONTROL(uniform, mode, Mode::uniform);
GPUIR_CONTROL(nonuniform, mode, Mode::nonuniform);
GPUIR_CONTROL(through_a1, a1);
GPUIR_CONTROL(typed, typed);
GPUIR_CONTROL(orders_global, global);
GPUIR_CONTROL(orders_local, local);
GPUIR_CONTROL(orders_reads, reads);
GPUIR_CONTROL(orders_writes, writes);
// clang-format off
template <unsigned N> GPUIR_CONTROL(rpt, repeat, N);
template <unsigned N> GPUIR_CONTROL(nops, nop, N);
template <Type T>     GPUIR_CONTROL(as, type, T);
template <Type T>     GPUIR_CONTROL(from, source_type, T);
template <Rounding R> GPUIR_CONTROL(rounded, round, R);
template <unsigned N> GPUIR_CONTROL(width, width, N);
template <unsigned N> GPUIR_CONTROL(write_mask, mask, N);
template <unsigned N> GPUIR_CONTROL(bindless, base, N);
template <Atomic A>   GPUIR_CONTROL(operation, atomic, A);
template <unsigned N> GPUIR_CONTROL(dimensions, dimensions, N);
template <unsigned N> GPUIR_CONTROL(first_component, component, N);
template <unsigned N> GPUIR_CONTROL(shift, shift, N);
template <unsigned N> GPUIR_CONTROL(count, count, N);
// clang-format on
#undef GPUIR_CONTROL

constexpr detail::Setting<detail::Field::offset> offset(std::int64_t value) { return {value}; }
constexpr detail::Setting<detail::Field::first_const> first_const(std::int64_t value) { return {value}; }

}  // namespace gpuir::ir3
