#include "gpuir/passes/ir3/hazards/steps.hpp"

#include <algorithm>

#include "gpuir/ir3/fragment.hpp"

namespace gpuir::ir3::detail {

Steps::Steps(const Program& program, RelativeReach reach) : program_(program), reach_(reach) {
  std::vector<std::uint32_t> block_starts;
  std::uint32_t count = 0;
  for (const Block& block : program.blocks) {
    block_starts.push_back(count);
    count += static_cast<std::uint32_t>(block.instructions.size());
  }
  steps_.reserve(count);
  accesses_.reserve(std::size_t{count} * 3);
  bool in_preamble = false;
  for (const Block& block : program.blocks) {
    for (const Instruction* instruction : block.instructions) {
      Step step{instruction, 0, static_cast<std::uint32_t>(accesses_.size()), 0, in_preamble};
      if (info(instruction->opcode).has(flag::branch)) {
        const Operand label = instruction->operands().back();
        step.target = label.is_label() ? block_starts[label.block().index] : size() + label.bits();
      }
      add_accesses(*instruction);
      step.access_count = static_cast<std::uint32_t>(accesses_.size()) - step.first_access;
      steps_.push_back(step);
      in_preamble = instruction->opcode == Opcode::shps || (in_preamble && instruction->opcode != Opcode::shpe);
    }
  }
}

void Steps::add_range(Access access, unsigned first, unsigned count) {
  if (first >= unit::of(reg::null) || (first >= unit::shared_end && first < unit::of(reg::a0))) return;
  access.units = {static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(std::min(count, unit::count - first))};
  accesses_.push_back(access);
}

void Steps::add_accesses(const Instruction& instruction) {
  // The first of the pair stands for both.
  if (is_fine_derivative(instruction.opcode) && instruction.fields.projected) return;
  if (std::ranges::any_of(instruction.slots(), is_relative)) add_range({.half = true}, unit::of(reg::a0), 1);
  if (instruction.fields.a1 || instruction.opcode == Opcode::ldc_k) add_range({.half = true}, unit::of(reg::a1), 1);
  if (instruction.opcode == Opcode::end) {
    for (const Port& port : kernel().outputs) {
      for (unsigned i = 0; i < 4; ++i) {
        if ((port.mask >> i & 1U) == 0) continue;
        const Operand output = physical(port.number + i, port.half);
        add_range({.half = port.half, .delay = 0, .other_width_delay = 0}, unit::of(output.reg()), output.bytes() / 2);
      }
    }
  }
  const unsigned runs = category(instruction.opcode) == Category::flow ? 1 : instruction.fields.repeat + 1U;
  for (unsigned run = 0; run < runs; ++run) {
    for (std::size_t i = instruction.definition_count; i < instruction.slot_count(); ++i) add_slot(instruction, i, run);
    for (std::size_t i = 0; i < instruction.definition_count; ++i) add_slot(instruction, i, run);
  }
}

void Steps::add_slot(const Instruction& instruction, std::size_t slot, unsigned run) {
  const Operand operand = instruction.slots()[slot];
  if (!is_register(operand) && (!is_relative(operand) || is_const(operand))) return;
  const Opcode opcode = instruction.opcode;
  const bool writes = slot < instruction.definition_count;
  const std::size_t position = writes ? slot : slot - instruction.definition_count;
  const bool in_turn = opcode == Opcode::swz || opcode == (writes ? Opcode::sct : Opcode::gat);
  Access access{.writes = writes, .half = is_half(operand), .relative = is_relative(operand)};
  access.slot = static_cast<std::uint8_t>(in_turn ? position : opcode == Opcode::gat ? 3 : run);
  if (!writes) {
    access.delay = static_cast<std::uint8_t>(delay_slots(instruction, position, true));
    access.other_width_delay = static_cast<std::uint8_t>(delay_slots(instruction, position, false));
  }

  const unsigned step = writes || operand.has(modifier::increment) ? run : 0;
  const unsigned width = access.half ? 1 : 2;
  if (access.relative) {
    if (reach_ == RelativeReach::every_register) return add_range(access, 0, reg::general_count * width);
    const unsigned number = static_cast<unsigned>(relative_offset(operand)) + step;
    if (number < reg::general_count) add_range(access, number * width, width);
    return;
  }
  const unsigned first = unit::of(operand.reg());
  if (first >= unit::shared_end) return add_range(access, first + step * 2, 1);
  if (writes && category(opcode) == Category::texture) {
    for (unsigned i = 0; i < 4; ++i) {
      if ((instruction.fields.mask >> i & 1U) != 0) add_range(access, first + i * width, width);
    }
    return;
  }
  add_range(access, first + step * width, writes && opcode == Opcode::atomic_b ? width : operand.bytes() / 2);
}

}  // namespace gpuir::ir3::detail
