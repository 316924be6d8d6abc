#include "gpuir/passes/ir3/hazards/resolve.hpp"

#include <algorithm>
#include <string>

#include "gpuir/ir3/fragment.hpp"
#include "gpuir/passes/ir3/hazards/needs.hpp"

namespace gpuir::ir3::detail {
namespace {

constexpr unsigned most_folded_nops = 3;
constexpr unsigned most_nop_repeats = 5;

/// Makes an instruction fill up to `slots` more. Returns how many it took.
unsigned lengthen(Instruction& instruction, unsigned slots, const Target& target) {
  const auto grow = [slots](std::uint8_t& field, unsigned most) {
    const unsigned taken = std::min(slots, most - std::min<unsigned>(field, most));
    field = static_cast<std::uint8_t>(field + taken);
    return taken;
  };
  if (instruction.opcode == Opcode::nop) return grow(instruction.fields.repeat, most_nop_repeats);
  const OpcodeInfo& row = info(instruction.opcode);
  const bool has_bits =
      (row.category == Category::alu2 || row.category == Category::alu3) && !row.has(flag::varying) &&
      instruction.fields.repeat == 0 &&
      std::ranges::none_of(instruction.operands(), [](Operand operand) { return operand.has(modifier::increment); });
  return has_bits && !runs_on_scalar_alu(instruction, target) ? grow(instruction.fields.nop, most_folded_nops) : 0;
}

/// Appends an instruction to a block, with what it needs. `previous` runs right before it on every path, or is null.
void append_cured(Program& program, Block& block, Instruction* instruction, Instruction* previous, const Need& need,
                  bool parked) {
  unsigned slots = need.slots;
  if (need.ss_needs_nop) slots = std::max(slots, 1U);
  if (previous != nullptr) slots -= lengthen(*previous, slots - (need.ss_needs_nop ? 1 : 0), program.target());
  Instruction* first = instruction;
  if (slots != 0) {
    first = program.make(Opcode::nop, 0, 0);
    first->origin = instruction->origin;
    first->fields.repeat = static_cast<std::uint8_t>(slots - 1);
    block.instructions.push_back(first);
  }
  block.instructions.push_back(instruction);
  if (need.ss) (can_carry_ss(instruction->opcode) ? instruction : slots != 0 ? first : previous)->fields.ss = true;
  if (need.sy) instruction->fields.sy = true;
  if (parked) first->fields.jp = true;
  if (instruction->opcode == Opcode::lock) instruction->fields.jp = true;
}

}  // namespace

Status resolve_hazards(Program& program) {
  const Steps steps{program, RelativeReach::every_register};
  const Paths paths = find_paths(steps);
  Errors errors;
  const auto refuse = [&](std::uint32_t step, ErrorCode code, const char* message) {
    const Instruction& instruction = steps.instruction(step);
    errors.push_back({code, std::string{"`"} + info(instruction.opcode).name + "` " + message,
                      program.properties.location(instruction.origin)});
  };
  const ErrorCode code = paths.branch_stack > Target::max_branch_stack ? ErrorCode::limit : ErrorCode::illegal;
  for (const Paths::Fault& fault : paths.faults) refuse(fault.step, code, fault.message);
  if (!errors.empty()) return errors;
  const std::vector<Need> needs = find_needs(steps, paths);
  for (std::uint32_t step = 0; step < steps.size(); ++step) {
    if (needs[step].feeds_itself) refuse(step, code, "reads the result of its own earlier repeat; split it");
  }
  if (!errors.empty()) return errors;

  auto stretch = paths.stretches.begin();
  auto parking = paths.parkings.begin();
  std::uint32_t step = 0;
  Instruction* previous = nullptr;
  std::vector<Instruction*> original;
  for (Block& block : program.blocks) {
    original.assign(block.instructions.begin(), block.instructions.end());
    block.instructions.clear();
    for (Instruction* instruction : original) {
      if (step == stretch->end) ++stretch;
      const bool parked = parking != paths.parkings.end() && parking->step == step;
      if (parked) ++parking;
      append_cured(program, block, instruction, step == stretch->begin ? nullptr : previous, needs[step], parked);
      previous = instruction;
      ++step;
      if (!is_fine_derivative(instruction->opcode) || instruction->fields.projected) continue;
      if (step < steps.size() && completes_derivative(*instruction, steps.instruction(step))) continue;
      previous = block.instructions.emplace_back(program.clone(*instruction));
      previous->fields = second_half(instruction->fields);
    }
  }
  program.kernel.branch_stack = paths.branch_stack;
  return {};
}

}  // namespace gpuir::ir3::detail
