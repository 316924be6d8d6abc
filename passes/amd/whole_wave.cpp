#include "gpuir/passes/amd/whole_wave.hpp"

#include <string>

namespace gpuir::amd::detail {

Status WholeWaveValues::separate(Program& program) {
  first_stand_in_ = static_cast<std::uint32_t>(program.value_count());
  std::vector<Value> stand_ins;
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    bool is_inside = false;
    for (Instruction* const instruction : program[block].instructions) {
      if (instruction->opcode == Opcode::p_whole_wave_begin || instruction->opcode == Opcode::p_whole_wave_end) {
        is_inside = instruction->opcode == Opcode::p_whole_wave_begin;
      }
      for (const Operand& definition : is_inside ? instruction->definitions() : std::span<Operand>{}) {
        if (!definition.is_value() || !definition.is_in(file::vector) || definition.has_register()) continue;
        stand_ins.resize(first_stand_in_);
        stand_ins[definition.id().index] = program.add_value({file, definition.register_class().bytes});
        originals_.push_back(definition.value());
        blocks_.push_back(block);
      }
    }
  }
  if (empty()) return {};

  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    for (Instruction* const instruction : program[block].instructions) {
      for (Operand& slot : instruction->slots()) {
        const Value stand_in = slot.is_value() ? stand_ins[slot.id().index] : Value{};
        if (!stand_in) continue;
        const bool is_phi = instruction->opcode == Opcode::p_phi;
        if (is_phi || slot.has_register() || blocks_[stand_in.id.index - first_stand_in_] != block) {
          return Error{ErrorCode::illegal,
                       "the whole-wave value %" + std::to_string(slot.id().index) +
                           " must be copied before it is pinned or leaves its block",
                       program.properties.location(instruction->origin)};
        }
        slot = Operand{stand_in}.with_modifiers(slot.modifiers());
      }
    }
  }
  return {};
}

void WholeWaveValues::restore(Program& program, Register first) const {
  BlockId previous;
  for (const BlockId block : blocks_) {
    if (std::exchange(previous, block) == block) continue;
    for (Instruction* const instruction : program[block].instructions) {
      for (Operand& slot : instruction->slots()) {
        if (!slot.is_in(file)) continue;
        const Register reg = first + (slot.reg().index() - first_register.index());
        slot = Operand{originals_[slot.id().index - first_stand_in_], reg}.with_modifiers(slot.modifiers());
      }
    }
  }
}

}  // namespace gpuir::amd::detail
