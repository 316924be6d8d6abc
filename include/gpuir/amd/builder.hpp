#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "gpuir/amd/builder/program_writer.hpp"

namespace gpuir::amd {

/// A value that merges one from each predecessor; see `Builder::incoming`.
template <class R>
struct Phi : R {
  Instruction* instruction;
  BlockId block;
};

/// Appends instructions in SSA form to a program for `T`. What the types of its arguments show to be illegal does not
/// compile; `finish` reports the rest. docs/builder.md is its manual.
template <const Target& T, WaveSize Wave = T.default_wave()>
class Builder {
  static_assert(T.supports(Wave), "wave32 exists from GFX10 on");

 public:
  using Mask = LaneMask<Wave>;
  /// `exec` and `vcc` in the size of this wave.
  static constexpr auto exec = special<reg::exec, lane_count(Wave) / 32>;
  static constexpr auto vcc = special<reg::vcc, lane_count(Wave) / 32>;

  /// Goes on at the end of `program`, which must outlive the builder.
  explicit Builder(Program& program) : writer_(program, T, Wave) {}

  /// The operands in the order of the signature, then any controls and `into`.
  template <Opcode O, class... Values>
  auto emit(Op<O> /*op*/, const Values&... values) {
    constexpr detail::Plan plan = detail::make_plan(O, {detail::stand_in_for<Values, T.generation>...}, machine);
    if constexpr (plan.violation.rule != Rule::none) {
      static_cast<void>(sizeof(illegal_instruction<plan.violation.rule, O, T, explain(plan)>));
    }
    return Emitted<plan.fields, plan.first, plan.second, plan.third>{writer_.emit(O, plan.form, values...)};
  }

  /// A VOPD instruction.
  template <Opcode X, class XPositions, class... XValues, Opcode Y, class YPositions, class... YValues>
  auto emit(const detail::Half<X, XPositions, XValues...>& x, const detail::Half<Y, YPositions, YValues...>& y) {
    constexpr detail::Plan plan = detail::make_plan(X, {detail::stand_in_for<XValues, T.generation>...}, Y,
                                                    {detail::stand_in_for<YValues, T.generation>...}, machine);
    if constexpr (plan.violation.rule != Rule::none) {
      static_cast<void>(sizeof(illegal_instruction<plan.violation.rule, plan.opcode, T, explain(plan)>));
    }
    return Emitted<plan.fields, plan.first, plan.second, plan.third>{writer_.emit_dual(X, x, Y, y)};
  }

  /// For an opcode chosen at run time. It also takes untyped operands. After an error the program is as it was.
  template <detail::Erasable... Values>
  Result<Instruction*> emit(Opcode opcode, const Values&... values) {
    return try_emit(opcode, {detail::argument(values, T.generation)...});
  }

  Result<Instruction*> emit(Opcode opcode, std::span<const Operand> operands) {
    // One argument more than any instruction takes is enough to be refused.
    std::array<detail::Argument, InlineInstruction::capacity + 1> arguments;
    const std::size_t count = operands.size() < arguments.size() ? operands.size() : arguments.size();
    for (std::size_t i = 0; i < count; ++i) arguments[i].operand = operands[i];
    return try_emit(opcode, {arguments.data(), count});
  }

  /// Values that arrive in the next free registers of their files, from `s0` and `v0` on.
  template <class... Types>
  std::tuple<Types...> inputs() {
    return start<Types...>({writer_.input(Types{}.operand)...}, std::index_sequence_for<Types...>{}, false);
  }

  /// Values that arrive in these registers, and stay pinned to them: `inputs(v<0>, s<4, 5>)`.
  template <class First, class... Rest>
  std::tuple<First, Rest...> inputs(const First& first, const Rest&... rest) {
    return start<First, Rest...>({writer_.input(first.operand), writer_.input(rest.operand)...},
                                 std::index_sequence_for<First, Rest...>{}, true);
  }

  /// A new value of type `To` that holds a register or a number.
  template <class To, class From>
  To copy(const From& from) {
    const Operand result = writer_.value_like(detail::stand_in_for<To, T.generation>.operand);
    const Operand source = copy_source<To>(from);
    writer_.pseudo(Opcode::p_parallel_copy, {&result, 1}, {&source, 1});
    return To{result};
  }

  /// The parts side by side, the first in the lowest registers. The result is scalar if they all are.
  template <RegisterFile... Files, unsigned... Dwords, unsigned... Indices>
  auto combine(const Reg<Files, Dwords, Indices>&... parts) {
    constexpr bool is_scalar = ((Files == file::scalar) && ...);
    constexpr bool is_accumulator = ((Files == file::accumulator) && ...);
    using Whole = Reg<is_scalar ? file::scalar : is_accumulator ? file::accumulator : file::vector, (Dwords + ...)>;
    const Whole whole{writer_.value_like(Whole{})};
    writer_.pseudo(Opcode::p_create_vector, {&whole.operand, 1}, std::array{parts.operand...});
    return whole;
  }

  /// Each dword of a tuple.
  template <RegisterFile File, unsigned Dwords, unsigned Index>
  std::array<Reg<File, 1>, Dwords> split(const Reg<File, Dwords, Index>& whole) {
    std::array<Reg<File, 1>, Dwords> parts;
    std::array<Operand, Dwords> results;
    for (unsigned i = 0; i < Dwords; ++i) results[i] = parts[i].operand = writer_.value_like(parts[i]);
    writer_.pseudo(Opcode::p_split_vector, results, {&whole.operand, 1});
    return parts;
  }

  /// Keeps values alive up to here, each in its pin if it has one.
  template <class... Values>
  void use(const Values&... values) {
    writer_.pseudo(Opcode::p_use, {}, std::array{values.operand...});
  }

  /// The 32-bit sum: on the scalar unit if neither is a VGPR, and otherwise by the target's own vector instruction.
  template <class A, class B>
  auto add(const A& a, const B& b) {
    if constexpr (!is_vgpr<A> && !is_vgpr<B>) {
      return S32{emit(s_add_u32, a, b)};
    } else if constexpr (is_vgpr<B>) {
      return V32{emit(first_on<T>(v_add_nc_u32, v_add_co_u32), a, b)};
    } else {
      return add(b, a);
    }
  }

  template <class A, class B>
  auto subtract(const A& a, const B& b) {
    if constexpr (!is_vgpr<A> && !is_vgpr<B>) {
      return S32{emit(s_sub_u32, a, b)};
    } else if constexpr (is_vgpr<B>) {
      return V32{emit(first_on<T>(v_sub_nc_u32, v_sub_co_u32), a, b)};
    } else {
      return V32{emit(first_on<T>(v_subrev_nc_u32, v_subrev_co_u32), b, a)};
    }
  }

  /// The opcode for a lane mask of this wave: `emit(for_wave(s_and_b32, s_and_b64), x, y)`.
  template <Opcode Narrow, Opcode Wide>
  static constexpr Op<Wave == wave32 ? Narrow : Wide> for_wave(Op<Narrow> /*narrow*/, Op<Wide> /*wide*/) {
    return {};
  }

  Label label() { return writer_.label(); }
  /// Starts a block at `label`. Branches, and falling from one block into the next, make the edges of both CFGs.
  BlockId bind(Label label) { return writer_.bind(label); }
  /// The block of the last instruction or label. What follows a branch starts another.
  BlockId block() const { return writer_.block(); }
  /// An edge from `block()` that lanes follow but the wave does not.
  void logical_edge(Label to) { writer_.logical_edge(to); }

  /// Phis come straight after `bind`. Vector ones follow the logical CFG, and scalar ones the linear CFG.
  template <class R>
  Phi<R> phi() {
    const Operand result = writer_.value_like(R{});
    const Opcode opcode = R::register_class.file == file::scalar ? Opcode::p_linear_phi : Opcode::p_phi;
    return {R{result}, writer_.pseudo(opcode, {&result, 1}, {}).instruction, block()};
  }

  /// What `phi` is when control comes from `from`. The edge must exist already.
  template <class R, class From>
  void incoming(const Phi<R>& phi, BlockId from, const From& value) {
    writer_.incoming(*phi.instruction, phi.block, from, copy_source<R>(value));
  }

  /// Every fault that showed only at run time, or else what the validator finds in the whole program.
  Status finish() {
    Errors errors;
    writer_.for_each_fault([&](Opcode opcode, int definitions, const Violation& violation) {
      errors.push_back(detail::refusal(opcode, definitions, violation, T));
    });
    if (!errors.empty()) return errors;
    for (Block& each : writer_.program().blocks) {
      for (Instruction* instruction : each.instructions) static_cast<void>(detail::settle_form(*instruction, T, Wave));
    }
    return validate(writer_.program());
  }

 private:
  static constexpr detail::Machine machine{T, Wave, detail::Results::created};

  template <class Value>
  static constexpr bool is_vgpr = detail::stand_in_for<Value, T.generation>.operand.is_in(file::vector);

  Result<Instruction*> try_emit(Opcode opcode, detail::Arguments arguments) {
    InlineInstruction instruction;
    if (const Violation violation = detail::bind_checked(instruction, opcode, arguments, machine)) {
      return detail::refusal(instruction.opcode, instruction.definition_count, violation, T);
    }
    return writer_.emit_bound(instruction);
  }

  template <class To, class From>
  Operand copy_source(const From& from) {
    constexpr detail::Argument source = detail::stand_in_for<From, T.generation>;
    constexpr RegisterClass to = To::register_class;
    if constexpr (source.operand.is_value()) {
      static_assert(source.tag == 0, "modifier_not_allowed: a copy takes no modifier");
      static_assert(source.operand.bytes() == to.bytes, "operand_size_must_match: a copy keeps its size");
      static_assert(to.file != file::scalar || source.operand.file() == file::scalar,
                    "operand_must_be_scalar: a vector value cannot be copied to a scalar");
    } else {
      static_assert(source.is_number() && to.bytes <= 8, "a copy takes a register, or a number of up to 64 bits");
    }
    return writer_.copy_source(detail::argument(from, T.generation), to.dwords());
  }

  template <class... Types, std::size_t... Positions>
  std::tuple<Types...> start(std::array<Operand, sizeof...(Types)> values, std::index_sequence<Positions...> /*each*/,
                             bool keep_pins) {
    writer_.start(values);
    return {Types{keep_pins ? values[Positions] : Operand{values[Positions].value()}}...};
  }

  detail::ProgramWriter writer_;
};

}  // namespace gpuir::amd
