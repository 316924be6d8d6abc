// An instruction that moves to the scalar ALU leaves a `mov` from its shared result behind, which marks that value as
// uniform for the instructions after it, and which folding then removes where it can.
#include "gpuir/object/ir3/codec.hpp"
#include "gpuir/passes/ir3/code.hpp"
#include "gpuir/passes/ir3/passes.hpp"

namespace gpuir::ir3::detail {
namespace {

class ScalarPromotion {
 public:
  explicit ScalarPromotion(Program& program) : program_(program), definitions_(program) {}

  void run() {
    for (block_.index = 0; block_.index < program_.blocks.size(); ++block_.index) {
      Block& block = program_[block_];
      // A write of a shared register would keep the arm of an if from being predicated.
      if (block.logical.predecessors.size() == 1 && block.logical.successors.size() == 1) continue;
      output_.clear();
      for (Instruction* const instruction : block.instructions) {
        origin_ = instruction->origin;
        if (is_uniform(*instruction) && scalar_alu_can_do(*instruction)) {
          *instruction = *make(program_, Opcode::mov, {instruction->definition(0)}, {promote(*instruction)}, origin_);
        }
        output_.push_back(instruction);
      }
      block.instructions = output_;
    }
  }

 private:
  bool is_uniform(const Instruction& instruction) const {
    const Category unit = category(instruction.opcode);
    if ((unit != Category::alu2 && unit != Category::alu3) || !is_pure_arithmetic(instruction) ||
        !instruction.definition(0).is_in(file::full)) {
      return false;
    }
    return std::ranges::all_of(instruction.operands(), [&](const Operand& operand) {
      const Operand* const source = definitions_.copy_source(operand, block_);
      return source != nullptr && !is_general(*source) && !is_half(*source);
    });
  }

  bool scalar_alu_can_do(const Instruction& instruction) const {
    InlineInstruction trial{instruction};
    const Operand shared{Value{ValueId{0}, shared_class()}};
    for (Operand& slot : trial.slots()) slot = shared.with_modifiers(slot.modifiers());
    return instruction.opcode == Opcode::madsh_m16 || !object::find_violation(trial, program_.target());
  }

  Operand scalar(Opcode opcode, Operands sources) {
    const Operand result = program_.add_value(shared_class());
    output_.push_back(make(program_, opcode, {result}, sources, origin_));
    return result;
  }

  Operand in_shared(const Operand& operand) {
    const Operand source = *copied_by(definitions_.of(operand));
    return (is_shared(source) ? source : scalar(Opcode::mov, {source})).with_modifiers(operand.modifiers());
  }

  /// Gives the shared register with its result.
  Operand promote(const Instruction& instruction) {
    if (instruction.opcode == Opcode::madsh_m16) {
      // The scalar ALU lacks it, but four steps there keep all that follows from a product uniform.
      const Operand high = scalar(Opcode::shr_b, {in_shared(instruction.operand(1)), immediate(16)});
      const Operand product = scalar(Opcode::mull_u, {in_shared(instruction.operand(0)), high});
      return scalar(Opcode::add_u,
                    {scalar(Opcode::shl_b, {product, immediate(16)}), in_shared(instruction.operand(2))});
    }
    Instruction* const copy = program_.clone(instruction);
    for (Operand& operand : copy->operands()) operand = in_shared(operand);
    copy->definition(0) = program_.add_value(shared_class());
    return output_.emplace_back(copy)->definition(0);
  }

  Program& program_;
  const Definitions definitions_;
  std::vector<Instruction*> output_;
  BlockId block_{0};
  std::uint32_t origin_ = 0;
};

}  // namespace

void use_scalar_alu(Program& program) {
  if (program.target().has(Feature::scalar_alu)) ScalarPromotion{program}.run();
}

}  // namespace gpuir::ir3::detail
