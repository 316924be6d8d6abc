#include "gpuir/passes/amd/hazards/insert_hazard_cures.hpp"

#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/passes/amd/hazards/hazard.hpp"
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
  CurePlanner(const Graph& graph, const HazardSettings& settings)
      : graph_(graph),
        machine_{graph.target(), graph.program->wave(), settings.xnack && graph.target().has(Feature::xnack),
                 settings.cautious},
        record_faults_(settings.record_faults) {
    // Cures are scalar instructions or plain VALU ones.
    const Kinds present = graph.kinds | is::salu | is::valu;
    for (const auto family : {gcn_hazards(), matrix_hazards(), rdna_hazards()}) {
      for (const Hazard& hazard : family) {
        if ((hazard.first.kinds & present) == 0 || (hazard.second.kinds & present) == 0) continue;
        if (!hazard.affects(machine_)) continue;
        hazards_.push_back(&hazard);
        openers_ |= hazard.first.kinds | hazard.observes;
      }
    }
  }

  bool has_hazards() const { return !hazards_.empty(); }

  void operator()(const Node& node, Pipeline& pipeline, Plan& plan) {
    pipeline_ = &pipeline;
    plan_ = &plan;
    if (node.entry == Entry::function && machine_.target.generation >= Generation::gfx12) pipeline.watched.set();
    for (at_ = node.begin; at_ < node.end; ++at_) {
      if (const Step& step = graph_.steps[at_]; step.kinds != 0) run(step);
    }
  }

 private:
  struct Needs {
    unsigned cures = 0;
    unsigned wait_states = 0;
  };

  void run(const Step& step) {
    if (!pipeline_->windows.empty()) {
      // Each cure is an instruction too, and may do away with the need for the others.
      for (Needs needs = find_needs(step, record_faults_); needs.cures != 0; needs = find_needs(step, false)) {
        Instruction* const cure = make_cure(needs, step);
        run(make_step(*cure, machine_.target));
        plan_->edits.push_back({at_, cure});
      }
      pass(step);
    }
    if (step.is(openers_)) open(step);
  }

  Needs find_needs(const Step& step, bool record) {
    Needs needs;
    Use use{machine_, *pipeline_, step};
    for (const Window& window : pipeline_->windows) {
      const Hazard& hazard = *hazards_[window.hazard];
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
      const Hazard& hazard = *hazards_[window.hazard];
      if (step.is(hazard.ended_by) || (cures & bit(hazard.cure)) != 0) return false;
      if (hazard.ends != nullptr && hazard.ends(window, use)) return false;
      if (hazard.clock == Clock::wait_states) window.age = static_cast<std::uint8_t>(window.age + wait_states);
      if (hazard.clock == Clock::valus && step.is(is::valu)) ++window.age;
      return window.age < hazard.distance;
    });
  }

  void open(const Step& step) {
    Use use{machine_, *pipeline_, step};
    for (std::size_t i = 0; i < hazards_.size(); ++i) {
      const Hazard& hazard = *hazards_[i];
      if (!step.is(hazard.first.kinds)) continue;
      for_each_part(hazard.first, use, [&](Span span) {
        const Window window{.registers = span, .hazard = static_cast<std::uint8_t>(i), .step = at_};
        if (hazard.open != nullptr) {
          hazard.open(window, use, *pipeline_);
        } else {
          pipeline_->windows.add(window);
        }
      });
    }
    for (std::size_t i = 0; i < hazards_.size(); ++i) {
      if (step.is(hazards_[i]->observes)) hazards_[i]->observe(use, static_cast<std::uint8_t>(i), at_, *pipeline_);
    }
  }

  const Graph& graph_;
  Machine machine_;
  bool record_faults_;
  std::vector<const Hazard*> hazards_;  // Those that the target has and the code could meet.
  Kinds openers_ = 0;
  Pipeline* pipeline_ = nullptr;
  Plan* plan_ = nullptr;
  std::uint32_t at_ = 0;
};

}  // namespace

Plan plan_cures(const Graph& graph, const HazardSettings& settings) {
  CurePlanner planner{graph, settings};
  return planner.has_hazards() ? solve<Pipeline>(graph, std::move(planner)) : Plan{};
}

}  // namespace gpuir::amd::detail::flow

namespace gpuir::amd {

Status insert_hazard_cures(Program& program, const HazardOptions& options) {
  using namespace detail::flow;
  Graph graph = make_graph(program);
  const Plan rewrites = plan_rewrites(graph);
  edit_program(program, rewrites.edits);
  graph.apply(rewrites.edits);
  edit_program(program, plan_cures(graph, {.xnack = options.xnack}).edits);
  return {};
}

}  // namespace gpuir::amd
