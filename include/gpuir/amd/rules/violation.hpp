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

/// Indices into `Instruction::slots`, which a loop visits in order.
struct SlotSet {
  unsigned bits = 0;

  constexpr void add(int index) { bits |= 1U << index; }
  constexpr bool empty() const { return bits == 0; }
  constexpr bool has_several() const { return (bits & (bits - 1)) != 0; }
  constexpr SlotSet operator&(SlotSet other) const { return {bits & other.bits}; }
  constexpr SlotSet operator|(SlotSet other) const { return {bits | other.bits}; }
  constexpr SlotSet operator-(SlotSet other) const { return {bits & ~other.bits}; }

  // It is its own iterator.
  constexpr SlotSet begin() const { return *this; }
  static constexpr SlotSet end() { return {}; }
  constexpr int operator*() const { return __builtin_ctz(bits); }
  constexpr void operator++() { bits &= bits - 1; }
  constexpr bool operator!=(SlotSet other) const { return bits != other.bits; }
};

/// An instruction under test, with what every rule asks of it. A rule is a function from this to a `Violation`.
struct Subject {
  const Instruction& instruction;
  const Target& target;
  WaveSize wave;
  const OpcodeInfo& row;
  /// Of `Form::base` on this target.
  Format format;

  /// What describes each slot. Where the signature alone does not, `JoinedSlots` does.
  const Slot* described = row.signature.slot_data;

  // What the slots hold, so that a rule visits only those that it could refuse. The rule `slots` fills them in.
  SlotSet vectors{};  ///< VGPRs.
  SlotSet scalars{};
  SlotSet constants{};
  SlotSet modified{};  ///< Those with neg, abs or sext.

  /// The set of all slots from `first` on.
  constexpr SlotSet from(int first) const { return {((1U << slot_count()) - 1) >> first << first}; }
  constexpr SlotSet operands() const { return from(first_operand()); }

  constexpr bool has(Feature feature) const { return target.has(feature); }
  constexpr int first_operand() const { return instruction.definition_count; }
  constexpr int slot_count() const { return instruction.definition_count + instruction.operand_count; }
  constexpr const Operand& operator[](int index) const { return instruction.slot_data[index]; }
  constexpr const Slot& slot(int index) const { return described[index]; }
};

/// Describes the slots of VOPD, or of an image with several addresses, for as long as it lives.
class JoinedSlots {
 public:
  constexpr explicit JoinedSlots(Subject& subject) {
    describe_slots(subject.instruction, slots_);
    subject.described = slots_;
  }

 private:
  Slot slots_[InlineInstruction::capacity];  // NOLINT(modernize-avoid-c-arrays): std::array slows constant evaluation.
};

}  // namespace detail::rules
}  // namespace gpuir::amd
