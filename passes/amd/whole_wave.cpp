#include "gpuir/passes/amd/whole_wave.hpp"

#include <algorithm>
#include <string>

namespace gpuir::amd::detail {
namespace {

bool is_exec_mask(const Operand& slot) {
  return slot.has_register() && slot.reg().index() / 2 == reg::exec.index() / 2;
}

}  // namespace

Status WholeWaveValues::separate(Program& program) {
  first_stand_in_ = static_cast<std::uint32_t>(program.value_count());
  std::vector<Value> stand_ins;
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    bool is_inside = false;
    bool has_all_lanes = false;
    for (Instruction* const instruction : program[block].instructions) {
      if (instruction->opcode == Opcode::p_whole_wave_begin || instruction->opcode == Opcode::p_whole_wave_end) {
        is_inside = instruction->opcode == Opcode::p_whole_wave_begin;
        has_all_lanes = false;
      }
      // Reloading or moving an ordinary value here would overwrite what the other lanes keep in its new register.
      for (const Operand& operand : has_all_lanes ? instruction->operands() : std::span<Operand>{}) {
        if (!operand.is_value() || !operand.is_in(file::vector)) continue;
        if (!stand_ins.empty() && stand_ins[operand.id().index]) continue;
        return Error{ErrorCode::illegal,
                     "%" + std::to_string(operand.id().index) +
                         " must be copied after `p_whole_wave_begin` and before `exec` changes, to be read here",
                     program.properties.location(instruction->origin)};
      }
      has_all_lanes |= is_inside && std::ranges::any_of(instruction->definitions(), is_exec_mask);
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
