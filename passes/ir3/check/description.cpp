// The rules of single instructions, and what the code needs of the shader's description.

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/ir3/fragment.hpp"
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

void check_stage(DecodedShader& shader, const Steps& steps, std::uint32_t step) {
  const Opcode opcode = steps.instruction(step).opcode;
  const Kernel& kernel = steps.kernel();
  if (opcode == Opcode::bar && kernel.kind != ShaderKind::compute) {
    shader.report(step, "waits for a workgroup, which only a compute shader has");
  }
  if (opcode == Opcode::samgq && kernel.kind == ShaderKind::vertex) {
    shader.report(step, "does not work in a vertex shader; use `samgp0` to `samgp3` in turn");
  }
  if (kernel.kind != ShaderKind::fragment) {
    if (opcode == Opcode::kill) shader.report(step, "discards, which only a fragment shader can");
    if (info(opcode).has(flag::varying)) shader.report(step, "reads a varying, which only a fragment shader has");
    return;
  }
  FragmentEffects effects;
  // A prefetch of a descriptor reads no neighbour.
  if (!steps[step].in_preamble) effects.add(opcode);
  const char* const lacking = effects.whole_quads && !kernel.whole_quads       ? "whole_quads"
                              : effects.kills && !kernel.kills                 ? "kills"
                              : effects.writes_memory && !kernel.writes_memory ? "writes_memory"
                                                                               : nullptr;
  if (lacking != nullptr) shader.report(step, fmt::format("needs `{}` in the description", lacking));
}

/// What the description asks of the chip. A finding stands at the step that needs the most.
void check_launch(DecodedShader& shader, const Steps& steps, std::uint32_t most_registers, std::uint32_t most_consts) {
  const Kernel& kernel = steps.kernel();
  if (kernel.kind == ShaderKind::compute && kernel.const_length > Target::compute_consts) {
    shader.report(most_consts, fmt::format("is in a compute shader with {} vec4 consts, which can have {}",
                                           kernel.const_length, Target::compute_consts));
  }
  if (kernel.kind == ShaderKind::vertex && kernel.wave_size != 64) {
    shader.report(0, "starts a vertex shader, whose waves have 64 fibers, not 128");
  } else if (resident_waves(steps.target(), kernel.registers, kernel.wave_size, 0) == 0) {
    shader.report(most_registers,
                  fmt::format("is in a shader with {} vec4 registers, but a wave of {} fibers can have "
                              "{} on {}",
                              kernel.registers, kernel.wave_size,
                              steps.target().register_budget / (kernel.wave_size / 64), steps.target().name));
  }
}

/// Instructions that need a partner, and what may not follow `(ei)`.
void check_pairs(DecodedShader& shader, const Steps& steps) {
  const auto is = [&](std::uint32_t step, Opcode opcode) {
    return step < steps.size() && steps.instruction(step).opcode == opcode;
  };
  const auto are_halves = [&](std::uint32_t first, std::uint32_t second) {
    return std::max(first, second) < steps.size() &&
           completes_derivative(steps.instruction(first), steps.instruction(second));
  };
  std::uint32_t locked = no_step;
  std::uint32_t released = no_step;
  for (std::uint32_t step = 0; step < steps.size(); ++step) {
    const Instruction& instruction = steps.instruction(step);
    if (is(step, Opcode::shps)) {
      const std::uint32_t target = steps[step].target;
      if (target < steps.size() && (target <= step || steps[target].in_preamble))
        shader.report(step, "starts a preamble that has no `shpe` before the target");
    }
    if (is(step, Opcode::unlock) && std::exchange(locked, no_step) == no_step) {
      shader.report(step, "has no `lock` before it");
    } else if (is(step, Opcode::lock) || is(step, Opcode::end)) {
      const std::uint32_t open = std::exchange(locked, is(step, Opcode::lock) ? step : no_step);
      if (open != no_step) shader.report(open, "has no `unlock`");
    }
    if (is_fine_derivative(instruction.opcode)) {
      if (!instruction.fields.projected && !are_halves(step, step + 1))
        shader.report(step, "needs the same instruction with `.p` right after it");
      if (instruction.fields.projected && !are_halves(step - 1, step))
        shader.report(step, "needs the same instruction without `.p` right before it");
    }
    if (info(instruction.opcode).has(flag::varying)) {
      if (released != no_step)
        shader.report(step, fmt::format("reads a varying after the (ei) of {} has freed it", shader.mention(released)));
      if (instruction.fields.ei) released = step;
    }
    // What follows may be another path.
    if (info(instruction.opcode).has(flag::branch | flag::ends_program) &&
        !info(instruction.opcode).has(flag::conditional)) {
      released = no_step;
    }
  }
}

}  // namespace

void check_instructions(DecodedShader& shader, const Steps& steps) {
  const Kernel& kernel = steps.kernel();
  // Only the first instruction that needs the most of something is named.
  std::pair<unsigned, std::uint32_t> registers{0, 0};
  std::pair<unsigned, std::uint32_t> consts{0, 0};
  for (std::uint32_t step = 0; step < steps.size(); ++step) {
    const Instruction& instruction = steps.instruction(step);
    if (const Violation violation = object::find_violation(instruction, steps.target())) {
      shader.report(step, fmt::format("is illegal on {}: {}", steps.target().name, violation.message));
      continue;
    }
    check_preamble(shader, steps, step);
    check_stage(shader, steps, step);
    if (const unsigned count = registers_touched(steps, step); count > registers.first) registers = {count, step};
    if (const unsigned count = (consts_touched(instruction, kernel) + 3) / 4; count > consts.first)
      consts = {count, step};
  }
  if (steps.size() != 0) check_launch(shader, steps, registers.second, consts.second);
  check_pairs(shader, steps);
  if (registers.first > kernel.registers) {
    shader.report(registers.second, fmt::format("needs {} vec4 registers, but the description gives {}",
                                                registers.first, kernel.registers));
  }
  if (consts.first > kernel.const_length) {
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
