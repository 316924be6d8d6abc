#include "gpuir/passes/amd/isel/emitter.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "gpuir/amd/constants.hpp"
#include "gpuir/object/amd_machine_text.hpp"

namespace gpuir::amd::detail {

Instruction& Emitter::emit(Opcode opcode, Operands operands, unsigned dwords) {
  return append(make(opcode, operands, dwords));
}

Instruction& Emitter::pseudo(Opcode opcode, std::size_t definitions, std::size_t operands) {
  return append(*program_.make(opcode, definitions, operands));
}

Instruction& Emitter::make(Opcode opcode, std::span<const Operand> operands, unsigned dwords) {
  const Signature& slots = signature(opcode);
  Instruction& instruction = *program_.make(opcode, slots.definition_count, slots.operand_count);
  std::copy(operands.begin(), operands.end(), instruction.operands().begin());
  for (std::size_t i = 0; i < slots.slot_count(); ++i) {
    const Slot& slot = slots.slot(i);
    Operand& operand = instruction.slots()[i];
    const unsigned size = slot.dwords(program_.wave()) != 0 ? slot.dwords(program_.wave()) : dwords;
    if (slot.fixed == Fixed::exec) {
      operand = physical(reg::exec, size);
      continue;
    }
    if (i < slots.definition_count) {
      const bool is_scalar_slot = slot.kind == SlotKind::sgpr || slot.kind == SlotKind::lane_mask;
      operand = program_.add_value(is_scalar_slot ? scalar_class(size) : vector_class(size));
    }
    if (slot.fixed != Fixed::none && !operand.is_none()) operand = {in_sgpr(operand).value(), slot.fixed_register()};
    if (slot.fixed == Fixed::scc && i < slots.definition_count)
      std::tie(scc_, scc_block_) = std::pair{Operand{operand.value()}, block};
  }
  return instruction;
}

Instruction& Emitter::append(Instruction& instruction) {
  instruction.origin = origin;
  program_[block].instructions.push_back(&instruction);
  return instruction;
}

Instruction& Emitter::salu(Opcode opcode, Operands operands) {
  Instruction& instruction = make(opcode, operands, 0);
  bool has_literal = false;
  for (std::size_t i = 0; i < instruction.operand_count; ++i) {
    Operand& operand = instruction.operand(i);
    const Type type = signature(opcode).operand(i).type;
    if (!needs_literal(operand, type, target())) continue;
    if (has_literal || !literal_word(operand, type)) {
      operand = copy(operand, file::scalar);
    } else {
      has_literal = true;
    }
  }
  return append(instruction);
}

Instruction& Emitter::valu(Opcode opcode, Operands operands, std::optional<Opcode> mirror) {
  Instruction& instruction = make(opcode, operands, 0);
  // Only the first source of a short form may be scalar.
  const bool can_swap = mirror || info(opcode).has(flag::commutative);
  if (can_swap && is_scalar(instruction.operand(1)) && !is_scalar(instruction.operand(0))) {
    std::swap(instruction.operand(0), instruction.operand(1));
    instruction.opcode = mirror.value_or(opcode);
  }
  return legalize(instruction);
}

Instruction& Emitter::valu(Opcode opcode, std::span<const Operand> operands, const ValuFields& fields) {
  Instruction& instruction = make(opcode, operands, 0);
  instruction.fields.valu = fields;
  if (fields.sdwa != SdwaFields{}) instruction.form = Form::sdwa;
  return legalize(instruction);
}

Instruction& Emitter::legalize(Instruction& instruction) {
  instruction.promises = promises;
  while (object::select_form(instruction, target(), program_.wave()) && relieve(instruction)) {
  }
  return append(instruction);
}

// Moves one source to a register, the one that most likely stands in the way. If none is left, validation objects.
bool Emitter::relieve(Instruction& instruction) {
  Operand* culprit = nullptr;
  int worst = 0;
  unsigned bus_users = 0;
  for (std::size_t i = 0; i < instruction.operand_count; ++i) {
    Operand& operand = instruction.operand(i);
    const Slot& slot = signature(instruction.opcode).operand(i);
    if (!is_scalar(operand)) continue;
    const bool is_inline = is_inline_constant(operand, slot.type, target());
    bus_users += is_inline ? 0 : 1;
    if (slot.kind != SlotKind::source && slot.kind != SlotKind::vgpr) continue;
    const int suspicion = slot.kind == SlotKind::vgpr ? 4 : is_inline ? 1 : operand.is_constant() ? 3 : 2;
    if (suspicion >= worst) std::tie(culprit, worst) = std::pair{&operand, suspicion};
  }
  if (culprit == nullptr) return false;
  const bool fits_on_bus = worst == 3 && bus_users <= target().constant_bus_limit();
  *culprit =
      copy(culprit->with_modifiers(0), fits_on_bus ? file::scalar : file::vector).with_modifiers(culprit->modifiers());
  return true;
}

Operand Emitter::all_lanes() const {
  return program_.wave() == wave32 ? Operand::constant(UINT32_MAX) : *Operand::constant64(UINT64_MAX);
}

Instruction& Emitter::on_masks(MaskOpcode opcode, Operands operands) {
  return emit(program_.wave() == wave32 ? opcode.wave32 : opcode.wave64, operands);
}

void Emitter::set_exec(MaskOpcode opcode, Operands operands) { on_masks(opcode, operands).definition(0) = exec(); }

Operand Emitter::copy(const Operand& source, RegisterFile file) {
  Instruction& instruction = pseudo(Opcode::p_parallel_copy, 1, 1);
  instruction.definition(0) = program_.add_value({file, static_cast<std::uint8_t>(source.dwords() * 4)});
  instruction.operand(0) = source.is_constant() && source.bytes() < 4 ? Operand::constant(source.bits()) : source;
  return result(instruction);
}

Operand Emitter::in_vgpr(const Operand& source) { return is_scalar(source) ? copy(source, file::vector) : source; }

Operand Emitter::as_scalar(const Operand& source) {
  return is_scalar(source) ? source : result(emit(Opcode::v_readfirstlane_b32, {source}));
}

Operand Emitter::in_sgpr(const Operand& source) {
  return source.is_constant() ? copy(source, file::scalar) : as_scalar(source);
}

Operand Emitter::join(std::span<const Operand> parts, RegisterFile file) {
  if (!std::all_of(parts.begin(), parts.end(), is_scalar)) file = file::vector;
  if (parts.size() == 1) return parts[0].is_in(file) ? parts[0] : copy(parts[0], file);
  Instruction& instruction = pseudo(Opcode::p_create_vector, 1, parts.size());
  unsigned dwords = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    instruction.operand(i) = parts[i];
    dwords += parts[i].dwords();
  }
  instruction.definition(0) = program_.add_value({file, static_cast<std::uint8_t>(dwords * 4)});
  return result(instruction);
}

Instruction& Emitter::split(const Operand& whole) {
  Instruction& instruction = pseudo(Opcode::p_split_vector, whole.dwords(), 1);
  instruction.operand(0) = whole;
  for (Operand& word : instruction.definitions()) word = program_.add_value({whole.file(), 4});
  return instruction;
}

}  // namespace gpuir::amd::detail
