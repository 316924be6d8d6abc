#include "gpuir/passes/amd/hazards/insert_hazard_cures.hpp"

#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/passes/amd/hazards/hazard_set.hpp"
#include "gpuir/passes/amd/hazards/plan_cures.hpp"

namespace gpuir::amd::detail::flow {
namespace {

/// A set of `Cure`s.
constexpr unsigned bit(Cure cure) { return 1U << static_cast<unsigned>(cure); }

struct DependencyWait {
  Cure cure;
  unsigned DependencyCounts::* count;
};
constexpr std::array<DependencyWait, 5> dependency_waits{{
    {Cure::va_vdst, &DependencyCounts::va_vdst},
    {Cure::va_sdst, &DependencyCounts::va_sdst},
    {Cure::va_vcc, &DependencyCounts::va_vcc},
    {Cure::sa_sdst, &DependencyCounts::sa_sdst},
    {Cure::vm_vsrc, &DependencyCounts::vm_vsrc},
}};
constexpr unsigned any_dependency_wait = bit(Cure::v_nop) - 1;

/// The most wait states that one `s_nop` gives.
unsigned longest_nop(const Target& target) { return target.generation >= Generation::gfx8 ? 16 : 8; }

/// Calls `visit` with the registers of each slot of `use.step` that takes part in `side`, setting `use.slot`.
template <class Visit>
void for_each_part(const Side& side, Use& use, Visit visit) {
  const Step& step = use.step;
  const auto offer = [&](Span span) {
    if (side.only_if == nullptr || side.only_if(use)) visit(span);
  };
  if (side.access == no_slot) {
    use.slot = 0;
    return offer({});
  }
  const unsigned definitions = step.instruction->definition_count;
  const unsigned end = (side.access & reads) != 0 ? step.slot_count() : definitions;
  for (use.slot = (side.access & writes) != 0 ? 0 : definitions; use.slot < end; ++use.slot) {
    if (const Span span = step.span(use.slot); span.overlaps(side.within)) offer(span);
  }
  if (side.access == reads_with_exec && step.is(is::masked_by_exec) && side.within.overlaps(registers::exec)) {
    offer(registers::exec);
  }
}

class CurePlanner {
 public:
  CurePlanner(const Graph& graph, const Machine& machine, const HazardSet& hazards, bool record_faults)
      : graph_(graph),
        machine_(machine),
        hazards_(hazards),
        openings_(hazards.find_openings(graph)),
        record_faults_(record_faults) {}

  void operator()(const Node& node, Pipeline& pipeline, Plan& plan) {
    pipeline_ = &pipeline;
    plan_ = &plan;
    if (node.entry == Entry::function && machine_.target.generation >= Generation::gfx12) pipeline.watched.set();
    const Step* const steps = graph_.steps.data();
    const HazardSet::Mask* const openings = openings_.data();
    const Kinds observed = hazards_.observed_kinds();
    for (std::uint32_t i = node.begin; i < node.end; ++i) {
      if (pipeline.windows.empty()) {
        while (openings[i] == 0 && !steps[i].is(observed)) {
          if (++i == node.end) return;
        }
      }
      at_ = i;
      if (steps[i].kinds != 0) run(steps[i], openings[i]);
    }
  }

 private:
  struct Needs {
    unsigned cures = 0;
    unsigned wait_states = 0;
  };

  void run(const Step& step, HazardSet::Mask openings) {
    if (!pipeline_->windows.empty()) {
      // Each cure is an instruction too, and may do away with the need for the others.
      for (Needs needs = find_needs(step, record_faults_); needs.cures != 0; needs = find_needs(step, false)) {
        const Step cure = make_step(*make_cure(needs, step), machine_.target);
        run(cure, hazards_.as_first(cure));
        plan_->edits.push_back({at_, cure.instruction});
      }
      pass(step);
    }
    open(step, openings);
  }

  Needs find_needs(const Step& step, bool record) {
    Needs needs;
    Use use{machine_, *pipeline_, step};
    for (const Window& window : pipeline_->windows) {
      const Hazard& hazard = hazards_[window.hazard];
      if (!step.is(hazard.second.kinds)) continue;
      unsigned distance = 0;
      for_each_part(hazard.second, use, [&](Span span) {
        if (!span.empty() && !window.registers.empty() && !span.overlaps(window.registers)) return;
        distance = std::max<unsigned>(distance, hazard.needs != nullptr ? hazard.needs(window, use) : hazard.distance);
      });
      if (distance <= window.age) continue;
      needs.cures |= bit(hazard.cure);
      if (hazard.cure == Cure::nops) needs.wait_states = std::max(needs.wait_states, distance - window.age);
      if (record) {
        plan_->faults.push_back({window.step, at_, at_, hazard.name, hazard.problem, hazard.source, window.registers});
      }
    }
    return needs;
  }

  Instruction* make_cure(const Needs& needs, const Step& step) const {
    if ((needs.cures & any_dependency_wait) != 0) {
      DependencyCounts counts;
      for (const DependencyWait wait : dependency_waits) {
        if ((needs.cures & bit(wait.cure)) != 0) counts.*wait.count = 0;
      }
      return graph_.make(Opcode::s_waitcnt_depctr, pack(counts, machine_.target.generation).value_or(0));
    }
    if ((needs.cures & bit(Cure::v_mov_to_itself)) != 0) {
      const Operand source = physical(step.instruction->operand(0).reg());
      return graph_.make(Opcode::v_mov_b32, {source, source});
    }
    if ((needs.cures & bit(Cure::v_nop)) != 0) return graph_.make(Opcode::v_nop, {});
    if ((needs.cures & bit(Cure::s_mov_to_null)) != 0) {
      return graph_.make(Opcode::s_mov_b32, {physical(reg::null), Operand::constant(0)});
    }
    if ((needs.cures & bit(Cure::wait_for_stores)) != 0) {
      return graph_.make(Opcode::s_waitcnt_vscnt, {physical(reg::null), Operand::constant(0, 2)});
    }
    const unsigned wait_states = std::min(needs.wait_states, longest_nop(machine_.target));
    return graph_.make(Opcode::s_nop, static_cast<std::uint16_t>(wait_states - 1));
  }

  /// The dependency waits that a step carries out, as a set of cures.
  unsigned cures_of(const Step& step) const {
    if (!step.is(is::dependency_wait)) return 0;
    const DependencyCounts counts = unpack_dependency_counts(step.immediate(), machine_.target.generation);
    unsigned cures = 0;
    for (const DependencyWait wait : dependency_waits) cures |= counts.*wait.count == 0 ? bit(wait.cure) : 0;
    return cures;
  }

  /// Ages and ends the open windows.
  void pass(const Step& step) {
    // The hardware reads only the low bits of the count.
    const unsigned wait_states = step.is(is::nop) ? (step.immediate() & (longest_nop(machine_.target) - 1)) + 1 : 1;
    const unsigned cures = cures_of(step);
    const Use use{machine_, *pipeline_, step};
    pipeline_->windows.update([&](Window& window) {
      const Hazard& hazard = hazards_[window.hazard];
      if (step.is(hazard.ended_by) || (cures & bit(hazard.cure)) != 0) return false;
      if (hazard.ends != nullptr && hazard.ends(window, use)) return false;
      if (hazard.clock == Clock::wait_states) window.age = static_cast<std::uint8_t>(window.age + wait_states);
      if (hazard.clock == Clock::valus && step.is(is::valu)) ++window.age;
      return window.age < hazard.distance;
    });
  }

  void open(const Step& step, HazardSet::Mask openings) {
    Use use{machine_, *pipeline_, step};
    for_each_hazard(openings, [&](std::uint8_t index) {
      const Hazard& hazard = hazards_[index];
      for_each_part(hazard.first, use, [&](Span span) {
        const Window window{.registers = span, .hazard = index, .step = at_};
        if (hazard.open != nullptr) {
          hazard.open(window, use, *pipeline_);
        } else {
          pipeline_->windows.add(window);
        }
      });
    });
    for_each_hazard(hazards_.observing(step),
                    [&](std::uint8_t index) { hazards_[index].observe(use, index, at_, *pipeline_); });
  }

  const Graph& graph_;
  const Machine& machine_;
  const HazardSet& hazards_;
  std::vector<HazardSet::Mask> openings_;
  bool record_faults_;
  Pipeline* pipeline_ = nullptr;
  Plan* plan_ = nullptr;
  std::uint32_t at_ = 0;
};

Machine machine_of(const Program& program, const HazardSettings& settings) {
  return {program.target(), program.wave(), settings.xnack && program.target().has(Feature::xnack), settings.cautious};
}

/// These cases are too rare to weigh their hazards at every VALU instruction of every program.
void mark_special_registers(Graph& graph) {
  const Generation generation = graph.target().generation;
  if (generation > Generation::gfx10) return;
  const auto is_status = [](Operand source) { return source.reg() >= reg::vccz && source.reg() <= reg::lds_direct; };
  for (Step& step : graph.steps) {
    if (!step.is(is::valu)) continue;
    if (generation == Generation::gfx10) {
      if (step.writes(registers::exec)) graph.mark(step, is::valu_to_exec);
      continue;
    }
    for (const Operand operand : step.instruction->operands()) {
      if (is_status(operand)) graph.mark(step, is::reads_status);
    }
  }
}

/// Whether the kinds of a program's instructions show that it needs no graph, as is usual from GFX10.3 on.
bool is_plainly_safe(Program& program, const HazardSettings& settings) {
  const Target& target = program.target();
  if (target.generation < Generation::gfx10_3) return false;
  Kinds kinds = 0;
  for (const Block& block : program.blocks) {
    for (Instruction* const instruction : block.instructions) {
      const Step step = make_step(*instruction, target);
      if (step.is(is::mad64) && has_mad_forwarding_bug(step, target)) return false;
      kinds |= step.kinds;
    }
  }
  return (kinds & is::exp) == 0 && HazardSet{machine_of(program, settings), kinds}.empty();
}

}  // namespace

Plan plan_cures(Graph& graph, const HazardSettings& settings) {
  mark_special_registers(graph);
  const Machine machine = machine_of(*graph.program, settings);
  const HazardSet hazards{machine, graph.kinds};
  if (hazards.empty()) return {};
  CurePlanner planner{graph, machine, hazards, settings.record_faults};
  return solve<Pipeline>(graph, planner);
}

}  // namespace gpuir::amd::detail::flow

namespace gpuir::amd {

Status insert_hazard_cures(Program& program, const HazardOptions& options) {
  using namespace detail::flow;
  const HazardSettings settings{.xnack = options.xnack};
  if (is_plainly_safe(program, settings)) return {};
  Graph graph = make_graph(program);
  const Plan rewrites = plan_rewrites(graph);
  for (const Fault& fault : rewrites.faults) {
    if (fault.cured_at != no_step) continue;
    const Step& step = graph.steps[fault.second];
    return Error{ErrorCode::illegal,
                 std::string{step.name()}.append(" ").append(fault.problem).append("; ").append(fault.advice),
                 program.properties.location(step.instruction->origin)};
  }
  edit_program(program, rewrites.edits);
  graph.apply(rewrites.edits);
  edit_program(program, plan_cures(graph, settings).edits);
  return {};
}

}  // namespace gpuir::amd
