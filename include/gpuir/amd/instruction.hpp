#pragma once

#include <cstddef>
#include <cstdint>

#include "gpuir/amd/fields.hpp"
#include "gpuir/amd/opcode.hpp"
#include "gpuir/amd/properties.hpp"
#include "gpuir/amd/registers.hpp"
#include "gpuir/core/instruction.hpp"

namespace gpuir::amd {

struct Isa {
  using Opcode = amd::Opcode;
  using Form = amd::Form;
  using Fields = amd::Fields;
  using Properties = amd::Properties;

  static constexpr Fields fields_for(Opcode opcode) { return default_fields(opcode); }
  static constexpr bool is_linear(RegisterFile register_file) { return register_file == file::scalar; }
};

using Instruction = gpuir::Instruction<Isa>;

/// Bits of `Instruction::promises`.
namespace promise {
inline constexpr std::uint8_t contract = 1;     ///< Float math may fuse with another instruction that says so too.
inline constexpr std::uint8_t no_specials = 2;  ///< The sign of a zero result and the fate of a NaN do not matter.
inline constexpr std::uint8_t no_wrap = 4;      ///< An unsigned sum fits 32 bits.
inline constexpr std::uint8_t read_only = 8;    ///< Nothing changes what a load reads while the kernel runs.
inline constexpr std::uint8_t skippable = 16;   ///< The SGPRs written under an `s_cbranch_execz` matter only to lanes.
inline constexpr std::uint8_t flatten = 32;     ///< Such a branch should go even if what it skips is long.
}  // namespace promise
/// Holds any real instruction. The longest is an image instruction with 13 addresses.
using InlineInstruction = gpuir::InlineInstruction<Isa, 16>;

/// An instruction with the empty slots of its signature.
constexpr InlineInstruction make_instruction(Opcode opcode) {
  return {opcode, signature(opcode).definition_count, signature(opcode).operand_count};
}

/// What describes `instruction.slots()[index]`, VOPD included. The instruction must not be a pseudo instruction.
constexpr const Slot& slot_of(const Instruction& instruction, std::size_t index) {
  const Signature& x = signature(instruction.opcode);
  if (instruction.form != Form::vopd) return x.slot(index);
  const Signature& y = signature(instruction.fields.vopd.y);
  if (index < x.definition_count) return x.definition(index);
  if (index < instruction.definition_count) return y.definition(index - x.definition_count);
  const std::size_t operand = index - instruction.definition_count;
  return operand < x.operand_count ? x.operand(operand) : y.operand(operand - x.operand_count);
}

namespace detail {
/// Writes `slot_of` each slot of VOPD, or else of as many slots as any instruction has.
constexpr void describe_slots(const Instruction& instruction, Slot* next) {
  const Signature& x = signature(instruction.opcode);
  if (instruction.form != Form::vopd) {
    for (std::size_t i = 0; i < InlineInstruction::capacity; ++i) next[i] = x.slot(i);
    return;
  }
  const Signature& y = signature(instruction.fields.vopd.y);
  for (const std::span<const Slot> part : {x.definitions(), y.definitions(), x.operands(), y.operands()}) {
    for (const Slot& slot : part) *next++ = slot;
  }
}
}  // namespace detail

/// The role of `instruction.slots()[index]`.
constexpr Role role_of(const Instruction& instruction, std::size_t index) {
  if (is_pseudo(instruction.opcode)) return index < instruction.definition_count ? Role::result : Role::source;
  return slot_of(instruction, index).role;
}

/// The first operand with `role`, which may be an unused `Operand{}`; null if the opcode has none.
constexpr const Operand* find_operand(const Instruction& instruction, Role role) {
  const int index = signature(instruction.opcode).find_operand(role);
  return index < 0 ? nullptr : &instruction.operand(static_cast<std::size_t>(index));
}
constexpr Operand* find_operand(Instruction& instruction, Role role) {
  const int index = signature(instruction.opcode).find_operand(role);
  return index < 0 ? nullptr : &instruction.operand(static_cast<std::size_t>(index));
}

}  // namespace gpuir::amd
