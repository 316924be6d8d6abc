#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/passes/ir3/code.hpp"

namespace gpuir::ir3::detail {

/// Appends instructions to a block. A source may be an immediate, a const or shared, and then gets a `mov`.
class Emitter {
 public:
  explicit Emitter(Program& program) : program(program) {}

  Program& program;
  BlockId block{0};
  std::uint32_t origin = 0;
  std::uint8_t promises = 0;  ///< Given to each ALU instruction.

  bool has(Feature feature) const { return program.target().has(feature); }
  Operand fresh(RegisterClass register_class) { return program.add_value(register_class); }

  /// Takes its operands as they are.
  Instruction& emit(Opcode opcode, Operands definitions, Operands operands);

  Instruction& compute(Opcode opcode, RegisterClass result, Operands sources);
  /// The result is as wide as the first source.
  Operand alu(Opcode opcode, Operands sources);
  /// The same, or the result of such an instruction that is still in reach.
  Operand reused(Opcode opcode, Operand a, Operand b);
  /// A boolean.
  Operand compare(Opcode opcode, Condition condition, Operand a, Operand b);
  Operand convert(Operand source, Type from, Type to, Rounding rounding = Rounding::toward_zero);
  Operand select(Operand boolean, Operand if_true, Operand if_false);
  Operand predicate(Operand boolean);

  Operand in_register(Operand source);
  /// The same, but a constant gets a register that nothing else reads, which can then be where its user wants it.
  Operand in_own_register(Operand source);
  /// The same, but for an immediate that an instruction of category 6 can hold.
  Operand small_or_in_register(Operand source);
  Operand vector(std::span<const Operand> words);
  /// A vector of two that stays in reach to the end of the block.
  Operand pointer(Operand low, Operand high);
  /// Gives the words of a vector of at most four.
  std::array<Operand, 4> split(Operand vector);

  /// What is computed in an arm of a construct is in reach until that ends.
  void open_arm();
  void close_arm();

 private:
  struct Remembered {
    Opcode opcode = Opcode::nop;
    Operand a, b;
    Operand result;
    BlockId block;
    std::uint32_t arm = 0;
  };

  /// The entry for an instruction, without a result unless that is in reach.
  Remembered& recall(Opcode opcode, Operand a, Operand b, bool across_blocks);

  std::vector<Remembered> remembered_{512};
  std::vector<std::uint8_t> arm_is_open_{1};
  std::vector<std::uint32_t> arms_{0};
};

}  // namespace gpuir::ir3::detail
