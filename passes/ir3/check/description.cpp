// The rules of single instructions, and what the code needs of the shader's description.

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/ir3/occupancy.hpp"
#include "gpuir/object/ir3/codec.hpp"
#include "gpuir/passes/ir3/check/decoded.hpp"
#include "gpuir/passes/ir3/hazards/paths.hpp"

namespace gpuir::ir3::detail {
namespace {

/// The vec4 registers of each fiber, up to the last that the step touches.
unsigned registers_touched(const Steps& steps, std::uint32_t step) {
  unsigned count = 0;
  for (const Access& access : steps.accesses(step)) {
    if (access.units.first < unit::first_shared) count = std::max(count, (access.units.end() + 7) / 8);
  }
  return count;
}

/// The number after the last const that it names, leaving out the window of push constants that all stages share.
unsigned consts_touched(const Instruction& instruction, const Kernel& kernel) {
  unsigned end = 0;
  for (const Operand operand : instruction.operands()) {
    if (!is_const(operand) || is_relative(operand)) continue;
    const unsigned last = const_number(operand) + (operand.has(modifier::increment) ? instruction.fields.repeat : 0);
    const bool in_window = std::ranges::any_of(kernel.consts, [&](const ConstRange& range) {
      return range.first >= kernel.const_length * 4 && last - range.first < range.words;
    });
    if (!in_window) end = std::max(end, last + 1);
  }
  return end;
}

bool touches_fibers(const Steps& steps, std::uint32_t step) {
  return std::ranges::any_of(steps.accesses(step), [](const Access& access) {
    return !access.units.is_shared() && access.units.first != unit::of(reg::a1);
  });
}

void check_preamble(DecodedShader& shader, const Steps& steps, std::uint32_t step) {
  const Instruction& instruction = steps.instruction(step);
  if (!steps[step].in_preamble) {
    if (info(instruction.opcode).has(flag::writes_consts)) {
      shader.report(step, "writes consts, which only a preamble, between `shps` and `shpe`, may do");
    }
    if (instruction.opcode == Opcode::shpe) shader.report(step, "ends a preamble that no `shps` starts");
    return;
  }
  if (!steps.kernel().early_preamble) return;
  if (!steps.target().has(Feature::early_preamble)) {
    if (instruction.opcode == Opcode::shpe) shader.report(step, "ends an early preamble, which this chip cannot run");
  } else if (touches_fibers(steps, step)) {
    shader.report(step, "is in an early preamble, which has no per-fiber register, predicate or relative operand");
  } else if (steps.target().generation == Generation::a7xx && instruction.opcode == Opcode::mov &&
             instruction.definition(0).is_in(file::address) && !instruction.operand(0).has(modifier::increment)) {
    shader.report(step, "needs (r) on its source in an early preamble");
  }
}

}  // namespace

void check_instructions(DecodedShader& shader, const Steps& steps) {
  const Kernel& kernel = steps.kernel();
  // Only the first instruction that needs the most of something is named.
  std::pair<unsigned, std::uint32_t> registers{kernel.registers, no_step};
  std::pair<unsigned, std::uint32_t> consts{kernel.const_length, no_step};
  for (std::uint32_t step = 0; step < steps.size(); ++step) {
    const Instruction& instruction = steps.instruction(step);
    if (const Violation violation = object::find_violation(instruction, steps.target())) {
      shader.report(step, fmt::format("is illegal on {}: {}", steps.target().name, violation.message));
      continue;
    }
    check_preamble(shader, steps, step);
    if (const unsigned count = registers_touched(steps, step); count > registers.first) registers = {count, step};
    if (const unsigned count = (consts_touched(instruction, kernel) + 3) / 4; count > consts.first)
      consts = {count, step};
  }
  if (registers.second != no_step) {
    shader.report(registers.second, fmt::format("needs {} vec4 registers, but the description gives {}",
                                                registers.first, kernel.registers));
  }
  if (consts.second != no_step) {
    shader.report(consts.second,
                  fmt::format("needs {} vec4 consts, but the description gives {}", consts.first, kernel.const_length));
  }
}

void check_occupancy(DecodedShader& shader, const Steps& steps, const Paths& paths) {
  const Kernel& kernel = steps.kernel();
  if (paths.branch_stack > kernel.branch_stack) {
    shader.report(paths.deepest_step, fmt::format("needs a branch stack of {}, but the description gives {}",
                                                  paths.branch_stack, kernel.branch_stack));
  }
  const auto [x, y, z] = kernel.workgroup_size;
  const unsigned waves = (x * y * z + kernel.wave_size - 1) / kernel.wave_size;
  const unsigned room = resident_waves(steps.target(), kernel);
  for (std::uint32_t step = 0; waves > room && step < steps.size(); ++step) {
    if (steps.instruction(step).opcode != Opcode::bar) continue;
    return shader.report(step, fmt::format("hangs: a workgroup has {} waves, but its registers and branch stack leave "
                                           "room for {}",
                                           waves, room));
  }
}

}  // namespace gpuir::ir3::detail
