#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "gpuir/ir3/builder/program_writer.hpp"
#include "gpuir/ir3/validator.hpp"

namespace gpuir::ir3 {

/// Fills an empty program for `T` with instructions in SSA form. What the types of its arguments show to be illegal
/// does not compile; `finish` reports the rest. docs/ir3-builder.md is its manual.
template <const Target& T>
class Builder {
 public:
  /// `program` must outlive the builder.
  explicit Builder(Program& program) : writer_(program, T) {}

  /// The operands in the order of the text, then any controls and `into`. It returns the result, an array of them if
  /// there are several, or nothing if no value holds it.
  template <Opcode O, class... Values>
  auto emit(Op<O> /*op*/, const Values&... values) {
    constexpr detail::Plan plan = detail::plan_of<O, T, detail::Results::created, Values...>;
    if constexpr (plan.violation.rule != Rule::none) {
      static_cast<void>(sizeof(illegal_instruction<plan.violation.rule, O, T, detail::explain(plan.violation, O)>));
    }
    [[maybe_unused]] const Instruction* const made = writer_.emit(O, {detail::argument(values)...}, plan.result);
    if constexpr (plan.result.is_value() && !plan.result.is_in(file::address)) {
      using Each = Typed<Place::reg, plan.result.file(), components(plan.result)>;
      if constexpr (info(O).definition_count == 1) {
        return Each{made->definition(0).value()};
      } else {
        return results<Each, info(O).definition_count>(*made);
      }
    }
  }

  /// For an opcode chosen at run time. It also takes untyped operands. After an error the program is as it was.
  template <class... Values>
  Result<Instruction*> emit(Opcode opcode, const Values&... values) {
    return writer_.try_emit(opcode, {detail::argument(values)...});
  }

  /// Values that arrive in these registers: `inputs(vec<3>(r<0>.x), r<48>.x)`.
  template <RegisterFile... Files, unsigned... Counts>
  auto inputs(const Typed<Place::reg, Files, Counts>&... registers) {
    const std::array<Operand, sizeof...(Files)> places{registers.operand...};
    const Instruction* const start = writer_.pseudo(Opcode::p_start, places, {});
    std::size_t next = 0;
    return std::tuple{Typed<Place::reg, Files, Counts>{start->definition(next++).value()}...};
  }

  /// The parts side by side, the first in the lowest registers.
  template <RegisterFile File, unsigned... Counts>
  auto combine(const Typed<Place::reg, File, Counts>&... parts) {
    using Whole = Typed<Place::reg, File, (Counts + ...)>;
    const std::array whole{Whole::stand_in().operand};
    return Whole{writer_.pseudo(Opcode::p_create_vector, whole, std::array{parts.operand...})->definition(0)};
  }

  /// Each component of a vector.
  template <RegisterFile File, unsigned Count>
  auto split(const Typed<Place::reg, File, Count>& whole) {
    using Each = Typed<Place::reg, File>;
    std::array<Operand, Count> parts;
    parts.fill(Each::stand_in().operand);
    return results<Each, Count>(*writer_.pseudo(Opcode::p_split_vector, parts, {&whole.operand, 1}));
  }

  /// Keeps values alive up to here, each in its pin if it has one.
  template <RegisterFile... Files, unsigned... Counts>
  void use(const Typed<Place::reg, Files, Counts>&... values) {
    writer_.pseudo(Opcode::p_use, {}, std::array{values.operand...});
  }

  Label label() { return writer_.label(); }
  /// Starts a block at `label`. Branches, and falling from one block into the next, make the edges of both CFGs.
  BlockId bind(Label label) { return writer_.bind(label); }
  /// The block of the last instruction or label. What follows a branch starts another.
  BlockId block() const { return writer_.block(); }

  /// Phis come straight after `bind`.
  template <class Registers>
  Registers phi() {
    constexpr Operand like = Registers::stand_in().operand;
    static_assert(like.is_value() && !like.is_in(file::address), "operand_kind_not_allowed: a phi merges values");
    const Opcode opcode = Isa::is_linear(like.file()) ? Opcode::p_linear_phi : Opcode::p_phi;
    return {writer_.pseudo(opcode, std::array{like}, {})->definition(0)};
  }

  /// What `phi` is when control comes from `from`.
  template <RegisterFile File, unsigned Count>
  void incoming(const Typed<Place::reg, File, Count>& phi, BlockId from, const Typed<Place::reg, File, Count>& value) {
    writer_.incoming(phi.operand.value(), from, value.operand);
  }

  /// Ends the program. It gives every fault that showed only at run time, or else what the validator finds.
  Status finish() {
    const Errors& errors = writer_.finish();
    return errors.empty() ? validate(writer_.program()) : errors;
  }

 private:
  template <class Each, std::size_t Count>
  static std::array<Each, Count> results(const Instruction& instruction) {
    std::array<Each, Count> all;
    for (std::size_t i = 0; i < Count; ++i) all[i] = {instruction.definition(i).value()};
    return all;
  }

  detail::ProgramWriter writer_;
};

}  // namespace gpuir::ir3
