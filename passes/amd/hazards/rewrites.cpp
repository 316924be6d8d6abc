#include <algorithm>

#include "gpuir/passes/amd/hazards/plan_cures.hpp"

namespace gpuir::amd::detail::flow {
namespace {

/// The steps from one entry of the graph to the next, and so those of one kernel or function.
template <class Visit>
void for_each_routine(const Graph& graph, Visit visit) {
  for (auto node = graph.nodes.begin(); node != graph.nodes.end();) {
    const auto next = std::find_if(node + 1, graph.nodes.end(), [](const Node& n) { return n.entry != Entry::none; });
    visit(node->entry, node->begin, (next - 1)->end);
    node = next;
  }
}

/// Moves the shift amount, and the register below if the instruction uses that pair, to a free pair and back.
void shift_elsewhere(const Graph& graph, std::uint32_t index, Plan& plan) {
  const Step& step = graph.steps[index];
  const Register pair = Register::at(step.instruction->operand(0).reg().index() - 1);
  Register spare = reg::vgpr(0);
  while (step.reads(Span::of(spare, 2)) || step.writes(Span::of(spare, 2))) spare = spare + 2;
  const bool moves_both = step.reads(Span::of(pair)) || step.writes(Span::of(pair));
  const auto swap = [&] {
    for (unsigned i = moves_both ? 0 : 1; i < 2; ++i) {
      const Operand a = physical(spare + i);
      const Operand b = physical(pair + i);
      plan.edits.push_back({index, graph.make(Opcode::v_swap_b32, {a, b, b, a})});
    }
  };
  Instruction* const shift = graph.program->clone(*step.instruction);
  for (Operand& slot : shift->slots()) {
    if (Span::of(slot).overlaps(Span::of(pair, 2))) slot.set_register(spare + (slot.reg().index() - pair.index()));
  }
  plan.edits.push_back({index, graph.make(Opcode::s_waitcnt, 0)});  // A load may be on its way to the spare pair.
  swap();
  plan.edits.push_back({index, shift, true});
  swap();
}

/// On gfx90a, a 64-bit shift reads the register after its amount, and gets the amount wrong if the wave has no such
/// register. VGPRs are given out in blocks of eight.
void avoid_shift64_high_register(const Graph& graph, std::uint32_t begin, std::uint32_t end, Plan& plan) {
  unsigned used_end = 0;
  for (std::uint32_t i = begin; i < end; ++i) {
    for (const Operand slot : graph.steps[i].instruction->slots()) {
      if (Span::of(slot).overlaps(registers::vgprs)) used_end = std::max(used_end, Span::of(slot).end_register());
    }
  }
  if (used_end == 0 || used_end % 8 != 0) return;
  const Span last = Span::of(Register::at(used_end - 1));
  for (std::uint32_t i = begin; i < end; ++i) {
    const Step& step = graph.steps[i];
    if (!step.is(is::shift64) || Span::of(step.instruction->operand(0)) != last) continue;
    plan.faults.push_back({no_step, i, i, "Shift64HighReg", "takes its shift amount from the last VGPR of the wave",
                           "LLVM fixShift64HighRegBug", last});
    shift_elsewhere(graph, i, plan);
  }
}

/// On GFX11.5, a wave that exports must run at priority 2 or more, and drop to 0 while its exports drain.
void require_export_priority(const Graph& graph, Entry entry, std::uint32_t begin, std::uint32_t end, Plan& plan) {
  constexpr std::uint16_t normal = 2;
  const auto steps = std::span{graph.steps}.first(end);
  const auto exports = [](const Step& step) { return step.is(is::exp); };
  const auto first_export = std::find_if(steps.begin() + begin, steps.end(), exports);
  if (first_export == steps.end()) return;
  const auto report = [&](std::uint32_t first, std::uint32_t second, std::string_view problem) {
    plan.faults.push_back({first, second, second, "RequiredExportPriority", problem, "LLVM fixRequiredExportPriority"});
  };
  const auto insert = [&](std::uint32_t step, Opcode opcode, std::uint16_t immediate) {
    plan.edits.push_back({step, graph.make(opcode, immediate)});
  };
  for (std::uint32_t i = begin; i < end; ++i) {
    const Step& step = steps[i];
    const bool sets_priority = step.opcode() == Opcode::s_setprio;
    if (i == begin && entry == Entry::program && !sets_priority) {
      report(static_cast<std::uint32_t>(first_export - steps.begin()), i,
             "starts a shader that exports at too low a priority");
      insert(i, Opcode::s_setprio, normal);
    }
    const bool ends_exports = i > begin && exports(steps[i - 1]) && !exports(step);
    if (ends_exports && sets_priority && step.immediate() == 0) continue;
    if (ends_exports) {
      report(i - 1, i, "follows an export without lowering the priority");
      insert(i, Opcode::s_setprio, 0);
      const bool goes_on = !step.is(is::ends_program);
      if (goes_on) {
        plan.edits.push_back({i, graph.make(Opcode::s_waitcnt_expcnt, {physical(reg::null), Operand::constant(0, 2)})});
      }
      insert(i, Opcode::s_nop, 0);
      insert(i, Opcode::s_nop, 0);
      if (goes_on) insert(i, Opcode::s_setprio, normal);
    }
    if (sets_priority && step.immediate() < normal) {
      report(no_step, i, "sets too low a priority for a shader that exports");
      plan.edits.push_back(
          {i, graph.make(Opcode::s_setprio, static_cast<std::uint16_t>(step.immediate() + normal)), true});
    }
  }
}

/// GFX10.1 can mistake a branch over exactly 63 words. Branches to labels are kept clear of that when they are encoded.
void avoid_branch_distance(const Graph& graph, std::uint32_t begin, std::uint32_t end, Plan& plan) {
  for (std::uint32_t i = begin; i < end; ++i) {
    const Step& step = graph.steps[i];
    if (!step.is(is::branch) || !step.is(is::sopp) || step.immediate() != 0x3f) continue;
    plan.faults.push_back({.second = i,
                           .cured_at = i + 1,
                           .name = "Offset3fBug",
                           .problem = "branches over exactly 63 words, which this target can mistake",
                           .source = "LLVM AMDGPUAsmBackend",
                           .advice = "insert `s_nop 0` after it, and branch over 64"});
    if (i + 1 < end) plan.edits.push_back({i + 1, graph.make(Opcode::s_nop, 0)});
  }
}

void report_mad_forwarding(const Graph& graph, std::uint32_t begin, std::uint32_t end, Plan& plan) {
  for (std::uint32_t i = begin; i < end; ++i) {
    if (!graph.steps[i].is(is::mad64) || !has_mad_forwarding_bug(graph.steps[i], graph.target())) continue;
    plan.faults.push_back({.second = i,
                           .cured_at = no_step,
                           .name = "MADIntraFwdBug",
                           .problem = "overwrites a source that its own second pass still needs",
                           .source = "LLVM FeatureMADIntraFwdBug",
                           .advice = "give the result registers of its own"});
  }
}

}  // namespace

bool has_mad_forwarding_bug(const Step& step, const Target& target) {
  const Span result = step.result();
  if (target.generation != Generation::gfx11 || !step.reads(result)) return false;
  // Where only the low half of the result counts, LLVM lets it share a register with the high half of the addend.
  const auto source = [&](unsigned i) { return Span::of(step.instruction->operand(i)); };
  return source(0).overlaps(result) || source(1).overlaps(result) || source(2).begin >= result.begin;
}

Plan plan_rewrites(const Graph& graph) {
  const Target& target = graph.target();
  const Generation generation = target.generation;
  const bool shifts = target.has(Feature::cdna2) && !target.has(Feature::cdna3) && graph.has(is::shift64);
  Plan plan;
  for_each_routine(graph, [&](Entry entry, std::uint32_t begin, std::uint32_t end) {
    if (shifts) avoid_shift64_high_register(graph, begin, end, plan);
    if (generation == Generation::gfx10) avoid_branch_distance(graph, begin, end, plan);
    if (generation == Generation::gfx11 && graph.has(is::mad64)) report_mad_forwarding(graph, begin, end, plan);
    if (generation == Generation::gfx11_5 && graph.has(is::exp))
      require_export_priority(graph, entry, begin, end, plan);
  });
  return plan;
}

}  // namespace gpuir::amd::detail::flow
