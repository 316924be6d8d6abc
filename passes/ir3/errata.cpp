// Faults of single chips that concern a whole shader. Their numbers are Qualcomm's, as Mesa's freedreno_dev_info.h has
// them.
#include <algorithm>
#include <vector>

#include "gpuir/passes/ir3/code.hpp"
#include "gpuir/passes/ir3/passes.hpp"

namespace gpuir::ir3::detail {
namespace {

/// Whether one instruction that reads a const may be all the arithmetic after the preamble, once repeats are folded.
bool has_lone_const_reader(const Program& program) {
  constexpr unsigned most_runs = 4;
  const Instruction* first = nullptr;
  unsigned count = 0;
  bool reads_const = false;
  for (BlockId block = main_entry(program); block.index < program.blocks.size(); ++block.index) {
    for (const Instruction* const instruction : program[block].instructions) {
      const OpcodeInfo& row = info(instruction->opcode);
      if ((row.category != Category::alu2 && row.category != Category::alu3) || row.has(flag::varying)) continue;
      if (first == nullptr) first = instruction;
      if (++count > most_runs || instruction->opcode != first->opcode) return false;
      reads_const =
          reads_const || std::ranges::any_of(instruction->operands(), [](Operand source) { return is_const(source); });
    }
  }
  return reads_const;
}

void end_with_idle_move(Program& program) {
  std::vector<Instruction*>& code = program.blocks.back().instructions;
  const auto ending = std::ranges::find_if(code, [](const Instruction* instruction) {
    return instruction->opcode == Opcode::lock || instruction->opcode == Opcode::end;
  });
  if (ending == code.end()) return;
  code.insert(ending, make(program, Opcode::mov, {physical(0)}, {physical(0)}, (*ending)->origin));
  program.kernel.registers = std::max(program.kernel.registers, 1U);
}

}  // namespace

void avoid_errata(Program& program) {
  const std::string_view chip = program.target().name;
  Kernel& kernel = program.kernel;
  // QCTDD08517960: a fragment shader without consts corrupts those of later ones.
  if (kernel.kind == ShaderKind::fragment && (chip == a730.name || chip == a740.name)) {
    kernel.const_length = std::max(kernel.const_length, 4U);
  }
  // QCTDD13523866: such an instruction needs another of the ALU's after it.
  if (chip == a750.name && has_lone_const_reader(program)) end_with_idle_move(program);
}

}  // namespace gpuir::ir3::detail
