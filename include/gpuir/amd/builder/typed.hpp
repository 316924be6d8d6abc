#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "gpuir/amd/builder/bind.hpp"
#include "gpuir/amd/builder/opcodes.hpp"

// The compile-time side of `emit`: the rules on stand-ins, the compile error, and the type of the result.
namespace gpuir::amd {

namespace detail {

/// The file, size and register of a result, in one template argument. 0 for none.
using Shape = std::uint32_t;

constexpr Shape shape_of(const Operand& result) {
  return static_cast<unsigned>(result.file()) << 16 | result.dwords() << 10 |
         (result.has_register() ? result.reg().index() : anywhere);
}

template <Shape S>
using RegOf = Reg<static_cast<RegisterFile>(S >> 16), (S >> 10) % 64, S % 1024>;

/// What the types of its arguments say of an instruction.
struct Plan {
  Violation violation;
  Opcode opcode{};
  Form form{};
  FieldsKind fields{};
  int definitions = 0;
  Shape first = 0, second = 0, third = 0;
};

constexpr Plan finish_plan(Instruction& instruction, Violation violation, const Machine& machine) {
  if (!violation) violation = settle_form(instruction, machine.target, machine.wave);
  Plan plan{violation, instruction.opcode, instruction.form, fields_kind(instruction.opcode, instruction.form),
            instruction.definition_count};
  for (int i = 0; i < instruction.definition_count && machine.results == Results::created; ++i) {
    const Operand& result = instruction.slot_data[i];
    if (result.is_value())
      (plan.first == 0 ? plan.first : plan.second == 0 ? plan.second : plan.third) = shape_of(result);
  }
  // After a refusal, a plausible result keeps the compiler from adding errors of its own.
  if (violation && plan.first == 0 && machine.results == Results::created) plan.first = shape_of(v<0>);
  return plan;
}

constexpr Plan make_plan(Opcode opcode, Arguments stand_ins, const Machine& machine) {
  InlineInstruction instruction;
  const Violation violation = bind(instruction, opcode, stand_ins, machine);
  return finish_plan(instruction, violation, machine);
}

constexpr Plan make_plan(Opcode x, Arguments x_stand_ins, Opcode y, Arguments y_stand_ins, const Machine& machine) {
  InlineInstruction instruction;
  const Violation violation = bind_dual(instruction, x, x_stand_ins, y, y_stand_ins, machine);
  return finish_plan(instruction, violation, machine);
}

constexpr Why explain(const Plan& plan) { return explain(plan.violation, plan.definitions); }

}  // namespace detail

/// Never defined. The compiler's complaint about it names the broken rule, the opcode, the target and the reason.
template <Rule Broken, Opcode Of, const Target& On, detail::Why Because>
struct illegal_instruction;  // NOLINT(readability-identifier-naming): it reads as a message.

namespace detail {

template <FieldsKind Kind>
constexpr auto& member(Fields& fields) {
  using enum FieldsKind;
  // clang-format off
  if constexpr (Kind == valu) return fields.valu;
  if constexpr (Kind == interp) return fields.interp;
  if constexpr (Kind == smem) return fields.smem;
  if constexpr (Kind == ds) return fields.ds;
  if constexpr (Kind == buffer) return fields.buffer;
  if constexpr (Kind == flat) return fields.flat;
  if constexpr (Kind == image) return fields.image;
  if constexpr (Kind == FieldsKind::exp) return fields.exp;
  // clang-format on
}

/// An emitted instruction, and what is needed to choose its form again.
struct Handle {
  Instruction* instruction;
  const Target* target;
  WaveSize wave;
};

/// What `->` returns. At the end of the statement it gives the instruction a form that holds the changed field.
template <FieldsKind Kind>
struct FieldEdit {
  Handle handle;

  constexpr auto* operator->() const { return &member<Kind>(handle.instruction->fields); }
  // A violation stays in the instruction, where the validator finds it.
  constexpr ~FieldEdit() { static_cast<void>(settle_form(*handle.instruction, *handle.target, handle.wave)); }
};

struct NoResult {
  constexpr explicit NoResult(Operand /*none*/) {}
};

template <Shape S>
struct FirstResult {
  using Type = RegOf<S>;
};
template <>
struct FirstResult<0> {
  using Type = NoResult;
};

/// The nth of the definitions that are values; undefined if there are fewer.
[[gnu::noinline]] constexpr Operand nth_result(const Instruction& instruction, std::size_t n) {
  for (const Operand& definition : instruction.definitions()) {
    if (definition.is_value() && n-- == 0) return definition;
  }
  return Operand::undefined({});
}

}  // namespace detail

/// What `emit` returns. It is its first result, and a structured binding takes all that are values. `->` and `*` reach
/// the fields of its format.
template <FieldsKind Kind, detail::Shape First, detail::Shape Second, detail::Shape Third>
class Emitted : public detail::FirstResult<First>::Type {
 public:
  constexpr explicit Emitted(detail::Handle handle)
      : detail::FirstResult<First>::Type(First == 0 ? Operand{} : detail::nth_result(*handle.instruction, 0)),
        handle_(handle) {}

  constexpr Instruction& instruction() const { return *handle_.instruction; }

  constexpr auto operator->() const {
    static_assert(has_fields, "this format has no fields");
    return detail::FieldEdit<Kind>{handle_};
  }
  /// A change that needs another form takes effect in `finish`.
  constexpr auto& operator*() const {
    static_assert(has_fields, "this format has no fields");
    return detail::member<Kind>(instruction().fields);
  }

  template <std::size_t N>
  constexpr auto get() const {
    return detail::RegOf<(N == 0 ? First : N == 1 ? Second : Third)>{detail::nth_result(instruction(), N)};
  }

 private:
  static constexpr bool has_fields = Kind != FieldsKind::none && Kind != FieldsKind::vopd;

  detail::Handle handle_;
};

namespace detail {

template <class Value, std::size_t Position>
struct Held {
  Value value;
};

template <Opcode O, class Positions, class... Values>
struct Half;

template <Opcode O, std::size_t... Positions, class... Values>
struct Half<O, std::index_sequence<Positions...>, Values...> : Held<Values, Positions>... {
  template <class Use>
  constexpr auto with_arguments(Generation generation, Use use) const {
    return use(Arguments{argument(Held<Values, Positions>::value, generation)...});
  }
};

template <class X, class Y>
constexpr Violation bind_halves(Instruction& instruction, Opcode x_opcode, const X& x, Opcode y_opcode, const Y& y,
                                const Machine& machine) {
  return x.with_arguments(machine.target.generation, [&](Arguments x_arguments) {
    return y.with_arguments(machine.target.generation, [&](Arguments y_arguments) {
      return bind_dual(instruction, x_opcode, x_arguments, y_opcode, y_arguments, machine);
    });
  });
}

}  // namespace detail

/// One half of a VOPD instruction: `emit(dual(v_mul_f32, x, y), dual(v_add_f32, z, w))`.
template <Opcode O, class... Values>
constexpr detail::Half<O, std::index_sequence_for<Values...>, Values...> dual(Op<O> /*op*/, const Values&... values) {
  return {{values}...};
}

/// The first of these opcodes that `T` has; the last if it has none.
template <const Target& T, Opcode First, Opcode... Rest>
constexpr auto first_on(Op<First> first, Op<Rest>... rest) {
  if constexpr (exists(First, T) || sizeof...(Rest) == 0) {
    return first;
  } else {
    return first_on<T>(rest...);
  }
}

}  // namespace gpuir::amd

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings ask for these two.
template <gpuir::amd::FieldsKind Kind, std::uint32_t First, std::uint32_t Second, std::uint32_t Third>
struct std::tuple_size<gpuir::amd::Emitted<Kind, First, Second, Third>>
    : std::integral_constant<std::size_t, Third != 0    ? 3
                                          : Second != 0 ? 2
                                          : First != 0  ? 1
                                                        : 0> {};

template <std::size_t N, gpuir::amd::FieldsKind Kind, std::uint32_t First, std::uint32_t Second, std::uint32_t Third>
struct std::tuple_element<N, gpuir::amd::Emitted<Kind, First, Second, Third>> {
  using type = gpuir::amd::detail::RegOf<(N == 0 ? First : N == 1 ? Second : Third)>;
};
// NOLINTEND(bugprone-std-namespace-modification)
