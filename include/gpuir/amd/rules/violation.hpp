#pragma once

#include <cstddef>
#include <cstdint>

#include "gpuir/amd/instruction.hpp"

namespace gpuir::amd {

/// What an instruction must keep to. A compile error shows the enumerator, so each reads as a requirement.
enum class Rule : std::uint8_t {
  none,

  // Any instruction.
  opcode_must_exist_on_target,
  form_must_exist,
  operand_count_must_match,
  operand_must_be_scalar,
  operand_must_be_vector,
  operand_must_be_accumulator,
  operand_must_be_register,
  operand_must_be_constant,
  operand_must_be_label,
  operand_must_be_present,
  operand_size_must_match,
  lane_mask_must_have_wave_size,
  operand_must_be_fixed_register,
  tied_operand_must_be_destination,
  register_must_exist_on_target,
  register_must_be_aligned,
  register_must_be_writable,
  register_must_suit_operand,
  registers_must_not_overlap,
  constant_must_fit,
  literal_not_allowed,
  one_literal_at_most,
  modifier_not_allowed,
  field_not_allowed,
  field_must_be_in_range,

  // Vector ALU.
  constant_bus_limit,
  second_source_must_be_vgpr,
  lane_mask_must_be_vcc,
  half_register_must_be_below_v128,
  clamp_not_allowed,
  omod_not_allowed,
  op_sel_not_allowed,
  sdwa_source_must_be_vgpr,
  dpp_source_must_be_vgpr,
  dpp_pattern_must_exist_on_target,
  vopd_needs_wave32,
  vopd_opcode_must_pair,
  vopd_banks_must_differ,

  // The builder and the assembler.
  builder_must_be_used_in_order,
  label_must_be_bound_once,
  branch_must_be_in_range,
  instruction_must_be_encodable,

  // Memory and exports.
  offset_must_be_in_range,
  cache_policy_not_allowed,
  address_must_match_fields,
  data_must_match_fields,
};

/// The first rule that an instruction breaks; false if it breaks none.
struct [[nodiscard]] Violation {
  static constexpr int no_slot = -1;

  Rule rule = Rule::none;
  int slot = no_slot;        ///< An index into `Instruction::slots`.
  const char* message = "";  ///< What would be legal.

  constexpr explicit operator bool() const { return rule != Rule::none; }
};

namespace detail::rules {

inline constexpr Violation missing_opcode{Rule::opcode_must_exist_on_target, Violation::no_slot,
                                          "the target does not have this opcode"};

/// An instruction under test, with what every rule asks of it. A rule is a function from this to a `Violation`.
struct Subject {
  const Instruction& instruction;
  const Target& target;
  WaveSize wave;
  const OpcodeInfo& row;
  /// Of `Form::base` on this target.
  Format format;

  constexpr bool has(Feature feature) const { return target.has(feature); }
  constexpr int first_operand() const { return instruction.definition_count; }
  constexpr int slot_count() const { return instruction.definition_count + instruction.operand_count; }
  constexpr const Operand& operator[](int index) const { return instruction.slot_data[index]; }
  [[gnu::always_inline]] constexpr const Slot& slot(int index) const {
    const auto i = static_cast<std::size_t>(index);
    return instruction.form == Form::vopd ? slot_of(instruction, i) : row.signature.slot(i);
  }
};

}  // namespace detail::rules
}  // namespace gpuir::amd
