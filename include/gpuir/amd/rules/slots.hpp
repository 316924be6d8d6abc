#pragma once

#include <string_view>

#include "gpuir/amd/constants.hpp"
#include "gpuir/amd/rules/registers.hpp"

// Each slot against its signature, whatever the format and the form.
namespace gpuir::amd::detail::rules {

constexpr Violation slot_count(const Subject& subject) {
  const Instruction& instruction = subject.instruction;
  const Signature& own = subject.row.signature;
  unsigned definitions = own.definition_count;
  unsigned operands = own.operand_count;
  if (instruction.form == Form::vopd) {
    definitions += signature(instruction.fields.vopd.y).definition_count;
    operands += signature(instruction.fields.vopd.y).operand_count;
  }
  const bool more_addresses = instruction.operand_count > operands && own.is_variadic() &&
                              instruction.slot_count() <= InlineInstruction::capacity;
  if (instruction.definition_count == definitions && (instruction.operand_count == operands || more_addresses)) {
    return {};
  }
  return {Rule::operand_count_must_match, Violation::no_slot,
          "it must have exactly the definitions and operands of its signature"};
}

constexpr Violation wrong_kind(SlotKind kind, int index) {
  using enum SlotKind;
  switch (kind) {
    case sgpr: return {Rule::operand_must_be_scalar, index, "must be a scalar register"};
    case scalar_source: return {Rule::operand_must_be_scalar, index, "must be a scalar register or a constant"};
    case lane_mask: return {Rule::operand_must_be_scalar, index, "must be a lane mask in scalar registers"};
    case vgpr: return {Rule::operand_must_be_vector, index, "must be a VGPR"};
    case source: return {Rule::operand_must_be_vector, index, "must be a VGPR, a scalar register or a constant"};
    case vgpr_or_inline: return {Rule::operand_must_be_vector, index, "must be a VGPR or an inline constant"};
    case agpr: return {Rule::operand_must_be_accumulator, index, "must be an AGPR"};
    case vgpr_or_agpr: return {Rule::operand_must_be_vector, index, "must be a VGPR, or an AGPR where there are any"};
    case matrix_sum: return {Rule::operand_must_be_accumulator, index, "must be AGPRs, or from gfx90a on VGPRs"};
    case immediate: return {Rule::operand_must_be_constant, index, "must be a constant"};
    default: return {Rule::operand_must_be_label, index, "must be a label"};
  }
}

constexpr bool takes_file(const Subject& subject, SlotKind kind, RegisterFile register_file) {
  using enum SlotKind;
  if (register_file == file::vector) {
    return takes_vgprs(kind) || (kind == matrix_sum && subject.has(Feature::unified_accumulators));
  }
  if (register_file == file::scalar) return kind <= lane_mask || kind == source;
  const Feature needed = is_valu(subject.format) ? Feature::accumulators : Feature::unified_accumulators;
  return register_file == file::accumulator && kind >= agpr && kind <= matrix_sum && subject.has(needed);
}

constexpr Violation register_size(const Subject& subject, const Operand& operand, const Slot& slot, int index) {
  const unsigned dwords = slot.dwords(subject.wave);
  if (operand.bytes() == dwords * 4 || dwords == 0 || slot.has(trait::varies)) return {};
  if (slot.kind == SlotKind::lane_mask) {
    return {Rule::lane_mask_must_have_wave_size, index, "a lane mask is one SGPR in wave32 and a pair in wave64"};
  }
  const bool reads_part =
      is_16_bit(slot.type) || subject.instruction.form == Form::sdwa || subject.row.has(flag::mixed_precision);
  if (operand.dwords() == dwords && (reads_part || subject.format > Format::vinterp)) return {};
  switch (dwords) {
    case 1: return {Rule::operand_size_must_match, index, "must be one 32-bit register"};
    case 2: return {Rule::operand_size_must_match, index, "must be a pair of registers"};
    case 3: return {Rule::operand_size_must_match, index, "must be 3 registers"};
    case 4: return {Rule::operand_size_must_match, index, "must be 4 registers"};
    case 8: return {Rule::operand_size_must_match, index, "must be 8 registers"};
    case 16: return {Rule::operand_size_must_match, index, "must be 16 registers"};
    default: return {Rule::operand_size_must_match, index, "must be as many registers as the opcode works on"};
  }
}

constexpr Violation fixed_register(const Operand& operand, const Slot& slot, int index) {
  if (is_register(operand, slot.fixed_register())) return {};
  switch (slot.fixed) {
    case Fixed::scc: return {Rule::operand_must_be_fixed_register, index, "must be scc, or a value pinned to it"};
    case Fixed::vcc: return {Rule::operand_must_be_fixed_register, index, "must be vcc, or a value pinned to it"};
    case Fixed::m0: return {Rule::operand_must_be_fixed_register, index, "must be m0, or a value pinned to it"};
    default: return {Rule::operand_must_be_fixed_register, index, "must be exec"};
  }
}

[[gnu::noinline]] constexpr Violation read_only_register(const Subject& subject, const Slot& slot, int index) {
  if (index < subject.first_operand()) return {Rule::register_must_be_writable, index, "this register is read-only"};
  if (is_register(subject[index], reg::lds_direct) &&
      (slot.kind != SlotKind::source || index != subject.first_operand())) {
    return {Rule::register_must_suit_operand, index, "only the first source of a vector instruction can be lds_direct"};
  }
  const std::string_view spelled = subject.row.name;
  if (is_register(subject[index], reg::lds_direct) && spelled.find("rev_") != spelled.npos &&
      !spelled.starts_with("v_bfrev")) {
    return {Rule::register_must_suit_operand, index, "an opcode that reverses its sources cannot read lds_direct"};
  }
  if (subject.format == Format::sopk) {
    return {Rule::register_must_suit_operand, index, "must be a register that could also be written"};
  }
  return {};
}

constexpr Violation register_slot(const Subject& subject, const Operand& operand, const Slot& slot, int index) {
  if (!takes_file(subject, slot.kind, operand.file())) return wrong_kind(slot.kind, index);
  if (const Violation found = register_size(subject, operand, slot, index)) return found;
  if (slot.fixed != Fixed::none) return fixed_register(operand, slot, index);
  if (!operand.has_register()) return {};
  if (operand.reg().byte() != 0) {
    return {Rule::register_must_be_aligned, index, "must start at a whole register; op_sel and SDWA reach its parts"};
  }
  if (slot.is_tied() && subject.instruction.form != Form::vopd && subject[0].has_register() &&
      !is_register(operand, subject[0].reg())) {
    return {Rule::tied_operand_must_be_destination, index, "must be in the same register as the result"};
  }
  if (slot.has(trait::write_back) && subject[subject.first_operand()].has_register() &&
      !is_register(operand, subject[subject.first_operand()].reg())) {
    return {Rule::tied_operand_must_be_destination, index, "must be in the same register as operand 0"};
  }
  if (const Violation found = physical_register(operand, index, subject.target)) return found;
  return is_read_only(operand) ? read_only_register(subject, slot, index) : Violation{};
}

constexpr Violation constant_slot(const Subject& subject, const Operand& operand, const Slot& slot, int index) {
  using enum SlotKind;
  if (index < subject.first_operand() && slot.kind != immediate) {
    return {Rule::operand_must_be_register, index, "a result must be a register"};
  }
  if (slot.kind == label || (slot.kind == immediate && slot.role != Role::literal)) {
    if (!is_16_bit(slot.type) || operand.bits64() <= 0xffff) return {};
    return {Rule::constant_must_fit, index, "must fit 16 bits"};
  }
  const bool takes_literal = slot.kind == source || slot.kind == scalar_source || slot.kind == immediate;
  if (!takes_literal && slot.kind != vgpr_or_inline && slot.kind != matrix_sum) return wrong_kind(slot.kind, index);
  if (slot.kind != immediate && is_inline_constant(operand, slot.type, subject.target)) return {};
  if (!takes_literal || (slot.kind != immediate && subject.format > Format::vinterp)) {
    return {Rule::literal_not_allowed, index, "takes only inline constants: -16 to 64, or 0.5, 1, 2, 4 of either sign"};
  }
  if (operand.bytes() == 8 && !is_64_bit(slot.type)) {
    return {Rule::operand_size_must_match, index, "a literal must have the size of its operand"};
  }
  if (literal_word(operand, slot.type)) return {};
  return {Rule::constant_must_fit, index,
          is_16_bit(slot.type) ? "must fit 16 bits" : "one literal word cannot give this 64-bit constant"};
}

constexpr Violation one_slot(const Subject& subject, int index) {
  const Operand& operand = subject[index];
  const Slot& slot = subject.slot(index);
  if (operand.modifiers() != 0 && (!is_valu(subject.format) || index < subject.first_operand())) {
    return {Rule::modifier_not_allowed, index, "only sources of vector ALU instructions take neg, abs or sext"};
  }
  switch (operand.kind()) {
    case Operand::Kind::value:
    case Operand::Kind::physical: return register_slot(subject, operand, slot, index);
    case Operand::Kind::constant:
    case Operand::Kind::literal: return constant_slot(subject, operand, slot, index);
    case Operand::Kind::label: return slot.kind == SlotKind::label ? Violation{} : wrong_kind(slot.kind, index);
    case Operand::Kind::none:

      return slot.is_optional() ? Violation{} : Violation{Rule::operand_must_be_present, index, "cannot be left out"};
    default: return {Rule::operand_must_be_present, index, "only pseudo instructions take undefined operands"};
  }
}

/// Whether `one_slot` has nothing to find, for the case of most slots: ordinary registers, of a file that the slot
/// takes. The file has `count` of them from `zero` on, and a tuple must start at a multiple of `alignment`.
constexpr bool is_plain_register(const Operand& operand, const Slot& slot, Register zero, unsigned count,
                                 unsigned alignment) {
  if (!operand.is_plain(file_of(zero), slot.size) || slot.has(trait::implicit | trait::tied | trait::per_wave)) {
    return false;
  }
  const unsigned byte = unsigned{operand.reg().address} - zero.address;
  return ((byte & (alignment * 4 - 1)) == 0 && byte / 4 + slot.size <= count) || !operand.has_register();
}

/// The instruction has passed `slot_count`.
[[gnu::noinline, gnu::flatten]] constexpr Violation slots(Subject& subject) {
  using enum SlotKind;
  const unsigned tuple_alignment = subject.has(Feature::aligned_vgprs) ? 2 : 1;
  const Operand* const operands = subject.instruction.slot_data;
  const Slot* const described = subject.described;
  for (int i = 0, count = subject.slot_count(); i < count; ++i) {
    const Operand& operand = operands[i];
    const Slot& slot = described[i];
    if (operand.is_in(file::vector)) {
      subject.vectors.add(i);
      if (takes_vgprs(slot.kind) &&
          is_plain_register(operand, slot, reg::vgpr(0), Target::vgpr_count, slot.size > 1 ? tuple_alignment : 1)) {
        continue;
      }
    } else if (operand.is_in(file::scalar)) {
      subject.scalars.add(i);
      if ((slot.kind <= scalar_source || slot.kind == source) &&
          is_plain_register(operand, slot, reg::sgpr(0), subject.target.sgpr_count, slot.size > 2 ? 4 : slot.size)) {
        continue;
      }
    } else if (operand.is_constant()) {
      subject.constants.add(i);
    }
    if (operand.modifiers() != 0) subject.modified.add(i);
    if (const Violation found = one_slot(subject, i)) return found;
  }
  return {};
}

}  // namespace gpuir::amd::detail::rules
