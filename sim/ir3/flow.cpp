// Categories 0 and 7. The wave always runs the lowest address that any of its fibers is at.

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/sim/ir3/wave.hpp"

namespace gpuir::sim::ir3::detail {
namespace {

/// The fibers in which a predicate operand holds.
Lanes holds(Wave& wave, Operand predicate) {
  Row row;
  wave.read_defined(predicate, 0, row, "the condition");
  const bool inverted = predicate.has(modifier::neg);
  Lanes found = 0;
  for_each_lane(wave.lanes, [&](unsigned lane) { found |= (row[lane].bits != 0) != inverted ? lane_bit(lane) : 0; });
  return found;
}

/// For `brao`, which `decisive` true decides, and `braa`. Once one predicate decides, the other may be undefined.
Lanes both_hold(Wave& wave, const Instruction& instruction, bool decisive) {
  Lanes decided = 0;
  Row row;
  for (const Operand predicate : instruction.operands().first(2)) {
    wave.read(predicate, {}, row);
    for_each_lane(wave.lanes, [&](unsigned lane) {
      const bool value = (row[lane].bits != 0) != predicate.has(modifier::neg);
      if (row[lane].undefined == 0 && value == decisive) decided |= lane_bit(lane);
    });
  }
  const Lanes all = std::exchange(wave.lanes, wave.lanes & ~decided);
  for (const Operand predicate : instruction.operands().first(2)) wave.read_defined(predicate, 0, row, "the condition");
  wave.lanes = all;
  return decisive ? decided : all & ~decided;
}

/// In the first group of eight that has an active fiber, all of them but the last.
Lanes before_last_of_first_eight(Lanes active) {
  const unsigned first = lowest_lane(active) / 8 * 8;
  const auto group = static_cast<u8>(active >> first);
  return Lanes{static_cast<u8>(group - std::bit_floor(group))} << first;
}

Lanes taken_by(Wave& wave, const Instruction& instruction) {
  const Lanes active = wave.active;
  switch (instruction.opcode) {
    case Opcode::br: return holds(wave, instruction.operand(0));
    case Opcode::brao: return both_hold(wave, instruction, true);
    case Opcode::braa: return both_hold(wave, instruction, false);
    case Opcode::bany: return holds(wave, instruction.operand(0)) != 0 ? active : 0;
    case Opcode::ball: return holds(wave, instruction.operand(0)) == active ? active : 0;
    case Opcode::getone: return active & (active - 1);
    case Opcode::getlast: return before_last_of_first_eight(active);
    case Opcode::shps:
      wave.in_preamble = !std::exchange(wave.machine.has_run_preamble, true);
      return wave.in_preamble ? 0 : active;
    default: return active;
  }
}

void park(Wave& wave, Lanes lanes, u32 pc) {
  wave.active &= ~lanes;
  auto at = std::ranges::lower_bound(wave.parked, pc, std::greater{}, &Wave::Parked::pc);
  if (at == wave.parked.end() || at->pc != pc) at = wave.parked.insert(at, {pc, 0});
  at->lanes |= lanes;
  if (const u32 depth = wave.machine.kernel.branch_stack; wave.parked.size() > depth) {
    wave.fail(fmt::format("it needs a branch stack of {}, but the description gives {}", wave.parked.size(), depth));
  }
}

void branch(Wave& wave, const Instruction& instruction) {
  const Lanes taken = taken_by(wave, instruction);
  const Lanes rest = wave.active & ~taken;
  const u32 target = wave.pc + instruction.operands().back().bits();
  if (taken == 0 || target == wave.next_pc) return;
  if (target >= wave.machine.code.size()) return wave.fail("it leads out of the code");
  if (target <= wave.pc) {
    if (rest != 0) park(wave, rest, wave.next_pc);
    wave.next_pc = target;
  } else if (rest != 0 || (!wave.parked.empty() && wave.parked.back().pc < target)) {
    park(wave, taken, target);
    if (rest == 0) wave.next_pc = wave.parked.back().pc;
  } else {
    wave.next_pc = target;
  }
}

void end_fibers(Wave& wave) {
  const std::vector<Port>& ports = wave.machine.kernel.outputs;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    for_each_bit(ports[i].mask, [&](unsigned component) {
      wave.read(physical(ports[i].number + component, ports[i].half), {}, wave.outputs[i * 4 + component]);
    });
  }
  wave.active = 0;
  if (wave.has_failed()) return;
  if (wave.parked.empty()) {
    wave.state = Wave::State::ended;
  } else {
    wave.next_pc = wave.parked.back().pc;
  }
}

void require_own_flags(Wave& wave, const Fields& fields, bool jp) {
  if (!fields.ss || !fields.sy || (jp && !fields.jp)) wave.fail(jp ? "it needs (sy)(ss)(jp)" : "it needs (sy)(ss)");
}

void end_preamble(Wave& wave) {
  if (!wave.in_preamble) return wave.fail("no preamble is running");
  for (const auto& [number, word] : wave.staged_consts) wave.machine.consts[number] = word;
  wave.staged_consts.clear();
  wave.in_preamble = false;
}

}  // namespace

void sample_predicate(Wave& wave) {
  wave.lanes = wave.active;
  const Lanes set = holds(wave, Operand::physical(reg::predicate(0), predicate_class));
  wave.enabled = *wave.predication ? set : ~set;
}

void execute_flow(Wave& wave, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (wave.predication && info(opcode).has(flag::branch | flag::ends_program)) {
    return wave.refuse("what it does inside predication is not known");
  }
  if (info(opcode).has(flag::branch)) return branch(wave, instruction);
  switch (opcode) {
    case Opcode::end: return end_fibers(wave);
    case Opcode::kill:
      if (wave.machine.kernel.kind != ShaderKind::fragment) return wave.fail("only a fragment shader can discard");
      if (!wave.machine.kernel.kills) return wave.fail("the description says that the shader kills no pixel");
      wave.helpers |= holds(wave, instruction.operand(0));
      return;
    case Opcode::predt:
    case Opcode::predf: wave.predication = opcode == Opcode::predt; return sample_predicate(wave);
    case Opcode::prede:
      wave.predication.reset();
      wave.enabled = all_lanes;
      return;
    case Opcode::shpe: require_own_flags(wave, instruction.fields, false); return end_preamble(wave);
    case Opcode::lock: return require_own_flags(wave, instruction.fields, true);
    case Opcode::bar:
      wave.require_flags(wave.last_memory_access, "it may pass");
      if (!wave.has_failed()) wave.state = Wave::State::at_barrier;
      [[fallthrough]];
    case Opcode::fence:
    case Opcode::ccinv: wave.last_fence = wave.scoreboard.mark(); return;
    default:
      // Memory is coherent at once, so the other instructions of category 7 have nothing to do.
      if (opcode != Opcode::nop && category(opcode) != Category::barrier) wave.refuse("it is not modelled");
  }
}

}  // namespace gpuir::sim::ir3::detail
