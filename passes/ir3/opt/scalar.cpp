// An instruction that moves to the scalar ALU leaves a `mov` from its shared result behind, which marks that value as
// uniform for the instructions after it, and which folding then removes where it can.
#include "gpuir/object/ir3/codec.hpp"
#include "gpuir/passes/ir3/code.hpp"
#include "gpuir/passes/ir3/passes.hpp"

namespace gpuir::ir3::detail {
namespace {

bool may_run_once_for_a_wave(const Instruction& instruction, const Definitions& definitions) {
  const Category unit = category(instruction.opcode);
  if ((unit != Category::alu2 && unit != Category::alu3) || !is_pure_arithmetic(instruction) ||
      !instruction.definition(0).is_in(file::full)) {
    return false;
  }
  return std::ranges::all_of(instruction.operands(), [&](const Operand& operand) {
    const Operand* const source = copied_by(definitions.of(operand));
    return source != nullptr && !is_general(*source) && !is_half(*source);
  });
}

/// Appends to `output` what computes the result of `instruction` in a shared register, and makes that a move from it.
void move_to_scalar_alu(Program& program, Instruction& instruction, const Definitions& definitions,
                        std::vector<Instruction*>& output) {
  InlineInstruction trial{instruction};
  for (Operand& slot : trial.slots())
    slot = Operand{Value{ValueId{0}, shared_class()}}.with_modifiers(slot.modifiers());
  if (object::find_violation(trial, program.target())) return;

  Instruction* const scalar = program.clone(instruction);
  for (Operand& operand : scalar->operands()) {
    Operand source = *copied_by(definitions.of(operand));
    if (!is_shared(source)) {
      const Operand shared = program.add_value(shared_class());
      output.push_back(make(program, Opcode::mov, {shared}, {std::exchange(source, shared)}, instruction.origin));
    }
    operand = source.with_modifiers(operand.modifiers());
  }
  scalar->definition(0) = program.add_value(shared_class());
  output.push_back(scalar);
  instruction = *make(program, Opcode::mov, {instruction.definition(0)}, {scalar->definition(0)}, instruction.origin);
}

/// A write of a shared register would keep it from being predicated.
bool is_plain_arm(const Block& block) {
  return block.logical.predecessors.size() == 1 && block.logical.successors.size() == 1;
}

}  // namespace

void use_scalar_alu(Program& program) {
  if (!program.target().has(Feature::scalar_alu)) return;
  const Definitions definitions{program};
  std::vector<Instruction*> output;
  for (Block& block : program.blocks) {
    if (is_plain_arm(block)) continue;
    output.clear();
    for (Instruction* const instruction : block.instructions) {
      if (may_run_once_for_a_wave(*instruction, definitions))
        move_to_scalar_alu(program, *instruction, definitions, output);
      output.push_back(instruction);
    }
    block.instructions = output;
  }
}

}  // namespace gpuir::ir3::detail
