#include "gpuir/passes/amd/waits/insert_waits.hpp"

#include <algorithm>

#include "gpuir/amd/controls/messages.hpp"
#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/passes/amd/waits/plan_waits.hpp"
#include "gpuir/passes/amd/waits/scoreboard.hpp"

namespace gpuir::amd::detail::flow {
namespace {

/// Why a step must wait.
struct Reason {
  std::string_view name;
  std::string_view problem;
};

// clang-format off
constexpr Reason read_too_early{"ReadBeforeWait", "reads a register that may not have been loaded yet"};
constexpr Reason write_too_early{"WriteBeforeWait", "writes a register that an unfinished load may write later"};
constexpr Reason source_overwritten{"SourceOverwritten", "writes a register that may not have been read yet"};
constexpr Reason exec_overwritten{"SourceOverwritten", "writes exec, which an export or GDS instruction reads late"};
constexpr Reason indexed_too_early{"IndexedBeforeWait", "may reach a register that is still in use by memory"};
constexpr Reason lds_not_filled{"LDSBeforeWait", "uses LDS that a load from memory may not have filled yet"};
constexpr Reason leaves_too_early{"ReturnBeforeWait", "leaves for code that expects memory instructions to have finished"};
constexpr Reason barrier_too_early{"BarrierBeforeWait", "waits with memory outstanding, which this target cannot recover from after a fault"};
constexpr Reason lds_unfinished{"LDSBeforeBarrier", "lets other waves go on before this one has finished with LDS"};
constexpr Reason invalidates_too_early{"InvalidateBeforeWait", "invalidates a cache that an unfinished access may fill again"};
constexpr Reason done_too_early{"MessageBeforeWait", "signals the end of the wave's work before its stores have finished"};
constexpr Reason gds_unfinished{"GDSBeforeWait", "runs next to a GWS or ordered GDS instruction that has not finished"};
constexpr Reason vccz_unreliable{"ReadVCCZBug", "tests vccz, which a scalar load or a write to half of vcc leaves out of date"};
constexpr Reason forced{"Forced", "follows a memory instruction"};
// clang-format on

constexpr Kinds demanding_kinds = is::barrier | is::invalidation | is::message | is::vcc_branch | is::relative |
                                  is::gds | is::returns_out | is::clause;

/// Whether a barrier can be left and entered again when a memory access faults.
bool can_back_off_barrier(const Target& target) {
  return target.has(Feature::cdna2) || target.generation >= Generation::gfx10;
}

/// Whether a scalar load that is outstanding while `vcc` is written can corrupt `vccz`.
bool has_vccz_bug(const Target& target) { return target.generation <= Generation::gfx7; }

/// The kinds that may have to wait for an operation that holds no register.
Kinds kinds_that_drain(const Target& target) {
  return is::invalidation | is::gds | is::returns_out | (can_back_off_barrier(target) ? 0 : is::barrier) |
         (target.generation < Generation::gfx11 ? is::message : 0);
}

bool is_gds_synchronization(const Step& step) { return info(step.opcode()).has(flag::gds_only); }

class WaitPlanner {
 public:
  WaitPlanner(const Graph& graph, const WaitSettings& settings)
      : graph_(graph),
        target_(graph.target()),
        settings_(settings),
        tracks_vccz_(target_.generation < Generation::gfx10 && graph.has(is::vcc_branch)),
        tracks_counts_(settings.force || has_vccz_bug(target_) || graph.has(kinds_that_drain(target_))) {
    for (const Counter counter : all_counters) capacities_.limit(counter, capacity(counter, target_));
  }

  void operator()(const Node& node, Outstanding& state, Plan& plan) {
    board_.attach(state.pending);
    stale_vccz_ = &state.stale_vccz;
    plan_ = &plan;
    if (node.entry == Entry::function) assume_everything_pending();
    const Step* const steps = graph_.steps.data();
    for (std::uint32_t i = node.begin; (i = next_of_note(steps, i, node.end)) < node.end; ++i) visit(i, node);
  }

 private:
  /// Skips the steps that can neither need a wait nor change what is outstanding, which are most.
  std::uint32_t next_of_note(const Step* steps, std::uint32_t i, std::uint32_t end) const {
    Kinds notable = counted_kinds | demanding_kinds | is::counter_wait | is::vinterp;
    // In a wave64, only these can write half of vcc.
    if (tracks_vccz_) notable |= is::salu | is::lane_access | (vccz_needs_care() ? is::anything : 0);
    if (settings_.force || board_.has(Duty::synchronize) || board_.has(Duty::read)) return i;
    if (board_.holds_registers()) {
      while (i < end && !steps[i].is(notable) && !board_.may_hold(*steps[i].instruction)) ++i;
    } else {
      while (i < end && !steps[i].is(notable)) ++i;
    }
    return i;
  }

  bool vccz_needs_care() const { return *stale_vccz_ != no_step || has_vccz_bug(target_); }

  void visit(std::uint32_t index, const Node& node) {
    const Step& step = graph_.steps[index];
    if (step.is(is::counter_wait | is::vinterp)) board_.wait(awaited_counts(step, target_));
    if (!board_.pending().empty() && !step.is(is::counter_wait) && step.kinds != 0) {
      at_ = index;
      find_needs(index, node);
      if (needed_.any()) insert_wait(index, node);
    }
    if (tracks_vccz_) track_vccz(index);
    if (step.is(counted_kinds)) issue(index);
  }

  void assume_everything_pending() {
    for (const Counter counter : all_counters) {
      const bool exists =
          counter < Counter::store || (counter > Counter::store && target_.has(Feature::split_counters));
      if (exists) board_.add({registers::all, counter, Queue::unordered, Duty::write});
    }
    board_.add({{}, Counter::store, Queue::memory, Duty::store_scratch});
  }

  void need(const Pending& operation, const Reason& reason, std::uint32_t step, unsigned count, Span touched = {}) {
    needed_.limit(operation.counter, count);
    if (settings_.record_faults) {
      plan_->faults.push_back({operation.step, step, at_, reason.name, reason.problem, {}, touched});
    }
  }

  /// Needs every operation that `matches` to have finished.
  template <class Matches>
  void need_all(const Reason& reason, std::uint32_t step, Matches matches) {
    for (const Pending& operation : board_.pending()) {
      if (matches(operation)) need(operation, reason, step, operation.age);
    }
  }

  void need_duty(Duty duty, const Reason& reason, std::uint32_t step) {
    if (board_.has(duty)) need_all(reason, step, [&](const Pending& operation) { return operation.duty == duty; });
  }

  void find_needs(std::uint32_t index, const Node& node) {
    const Step& step = graph_.steps[index];
    find_register_needs(index);
    if (step.is(demanding_kinds)) find_special_needs(index, node);
    if (step.is(is::ds | is::flat | is::ldsdir)) need_duty(Duty::fill_lds, lds_not_filled, index);
    need_duty(Duty::synchronize, gds_unfinished, index);
    if (board_.has(Duty::read) && step.writes(registers::exec)) {
      need_all(exec_overwritten, index, [](const Pending& operation) {
        return operation.duty == Duty::read && operation.queue != Queue::store_data;
      });
    }
    if (settings_.force) need_all(forced, index, [](const Pending&) { return true; });
  }

  void find_register_needs(std::uint32_t index) {
    const Step& step = graph_.steps[index];
    for (unsigned slot = 0; slot < step.slot_count(); ++slot) {
      if (board_.held_part(step.instruction->slot_data[slot]) != 0) find_slot_needs(index, slot);
    }
  }

  void find_slot_needs(std::uint32_t index, unsigned slot) {
    const Step& step = graph_.steps[index];
    const bool is_memory = step.is(is::vmem | is::ds);
    // A load into half of a register keeps the other half without reading it.
    if (is_memory && step.role(slot) == Role::previous) return;
    const Span whole = step.span(slot);
    const bool writes = step.is_definition(slot);
    const WritePath path = writes && !may_reach_lds(step, settings_.flat) ? write_path(step, target_) : WritePath::none;
    for (const Pending& operation : board_.pending()) {
      if (!operation.registers.overlaps(whole) || (is_memory && uses_other_half(step, slot, operation))) continue;
      if (operation.duty == Duty::read) {
        if (writes) need(operation, source_overwritten, index, operation.age, whole);
      } else if (path == WritePath::none || path != operation.path) {
        need(operation, writes ? write_too_early : read_too_early, index, operation.age, whole);
      }
    }
  }

  /// Two queues cannot safely write the halves of one register at the same time. On GFX11, where a D16 result may
  /// depend on the whole register, LLVM does not let two LDS loads do so either.
  bool uses_other_half(const Step& step, unsigned slot, const Pending& operation) const {
    if (step.exact_span(slot, target_).overlaps(operation.registers)) return false;
    if (!step.is_definition(slot) || step.is(is::flat)) return true;
    return operation.queue == Queue::lds ? step.is(is::ds) && target_.generation >= Generation::gfx12
                                         : !step.is(is::ds);
  }

  void find_special_needs(std::uint32_t index, const Node& node) {
    const Step& step = graph_.steps[index];
    const auto on = [](Counter counter) {
      return [=](const Pending& operation) { return operation.counter == counter; };
    };
    if (step.is(is::barrier) && !can_back_off_barrier(target_)) {
      need_all(barrier_too_early, index, [](const Pending& operation) { return operation.counter != Counter::store; });
    }
    if (step.is(is::barrier) && step.opcode() != Opcode::s_barrier_wait)
      need_duty(Duty::use_lds, lds_unfinished, index);
    if (step.opcode() == Opcode::s_barrier_wait) {
      // The barrier cannot complete before its signal has answered.
      board_.forget([&](const Pending& operation) {
        const Step* const signal = operation.step != no_step ? &graph_.steps[operation.step] : nullptr;
        return signal != nullptr && signal->opcode() == Opcode::s_barrier_signal_isfirst &&
               signal->instruction->operand(0).is_constant() && signal->immediate() == step.immediate();
      });
    }
    if (step.is(is::invalidation) && step.opcode() != Opcode::buffer_inv && step.opcode() != Opcode::buffer_invl2) {
      need_all(invalidates_too_early, index, on(Counter::load));
    }
    if (step.is(is::deallocation)) need_duty(Duty::store_scratch, done_too_early, index);
    if (step.is(is::message) && step.opcode() != Opcode::s_ttracedata && target_.generation < Generation::gfx11 &&
        (step.immediate() & 0xfU) == message::gs_done) {
      need_all(done_too_early, index, on(Counter::load));
    }
    if (step.is(is::vcc_branch) && has_vccz_bug(target_)) {
      need_all(vccz_unreliable, index, [&](const Pending& operation) { return is_scalar_load(operation); });
    }
    if (step.is(is::relative) && settings_.indexing_reaches_all) {
      const bool scalar = step.is(is::salu) && step.opcode() != Opcode::s_set_gpr_idx_on;
      const Span file = scalar ? registers::sgprs : registers::vgprs;
      need_all(indexed_too_early, index, [&](const Pending& operation) { return operation.registers.overlaps(file); });
    }
    if (step.is(is::gds) && is_gds_synchronization(step)) {
      need_all(gds_unfinished, index, [](const Pending& operation) { return operation.queue == Queue::gds; });
    }
    if (step.is(is::returns_out)) {
      // The caller may leave out the wait of a fence, too. Cache maintenance concerns no fence that follows it.
      need_all(leaves_too_early, index, [&](const Pending& operation) {
        const Opcode opcode = operation.step != no_step ? graph_.steps[operation.step].opcode() : Opcode{};
        return operation.counter != Counter::store && opcode != Opcode::global_inv && opcode != Opcode::buffer_wbl2;
      });
    }
    if (step.is(is::clause)) {
      // A wait may not stand inside a clause, so those of its members come before it.
      const std::uint32_t end = std::min(clause_end(graph_, index), node.end);
      for (std::uint32_t i = index + 1; i < end && !graph_.steps[i].is(is::counter_wait); ++i) find_register_needs(i);
    }
  }

  bool is_scalar_load(const Pending& operation) const {
    return operation.step != no_step && graph_.steps[operation.step].is(is::smem);
  }

  void insert_wait(std::uint32_t index, const Node& node) {
    Counts counts = std::exchange(needed_, {});
    if (settings_.flat == FlatAddresses::probably_global && counts.limits(Counter::load) && has_pending_flat()) {
      counts.limit(Counter::load, 0);
      counts.limit(Counter::ds, 0);
    }
    for (const Pending& operation : board_.pending()) {
      // One wait at the entry of a function settles all that its caller left.
      if (operation.registers == registers::all) counts.limit(operation.counter, 0);
    }
    board_.wait(counts);
    const bool follows_wait = index > node.begin && graph_.steps[index - 1].is(is::counter_wait);
    if (follows_wait) strengthen(index - 1, counts);
    while (counts.any()) plan_->edits.push_back({index, take_wait(counts)});
  }

  bool has_pending_flat() const {
    return std::any_of(board_.pending().begin(), board_.pending().end(), [&](const Pending& operation) {
      return operation.step != no_step && graph_.steps[operation.step].is(is::flat) && operation.duty == Duty::write;
    });
  }

  /// Moves into the wait at `index` as many of `counts` as one instruction can hold beside its own.
  void strengthen(std::uint32_t index, Counts& counts) {
    const Counts own = awaited_counts(graph_.steps[index], target_);
    if (!own.any()) return;
    Counts both = counts;
    for (const Counter counter : all_counters) both.limit(counter, own[counter]);
    Counts rest = both;
    Instruction* const wait = take_wait(rest);
    const auto is_left = [&](Counter counter) { return own.limits(counter) && rest.limits(counter); };
    const bool gains = awaited_counts(make_step(*wait, target_), target_) != own;
    if (!gains || std::any_of(all_counters.begin(), all_counters.end(), is_left)) return;
    plan_->edits.push_back({index, wait, true});
    counts = rest;
  }

  /// One instruction that waits for as many of `counts` as it can. Those are lifted.
  Instruction* take_wait(Counts& counts) const {
    const auto take = [&](Counter counter) {
      const unsigned count = counts.limits(counter) ? counts[counter] : capacities_[counter];
      counts.lift(counter);
      return static_cast<std::uint16_t>(count);
    };
    using enum Counter;
    if (!target_.has(Feature::split_counters)) {
      if (counts.limits(load) || counts.limits(exp) || counts.limits(ds)) {
        return graph_.make(Opcode::s_waitcnt,
                           pack(WaitCounts{take(load), take(exp), take(ds)}, target_.generation).value_or(0));
      }
      return graph_.make(Opcode::s_waitcnt_vscnt, {physical(reg::null), Operand::constant(take(store), 2)});
    }
    if (counts.limits(ds) && (counts.limits(load) || counts.limits(store))) {
      const bool loads = counts.limits(load);
      return graph_.make(loads ? Opcode::s_wait_loadcnt_dscnt : Opcode::s_wait_storecnt_dscnt,
                         pack(PairedCounts{take(loads ? load : store), take(ds)}).value_or(0));
    }
    constexpr std::array opcodes{Opcode::s_wait_loadcnt,  Opcode::s_wait_expcnt,    Opcode::s_wait_dscnt,
                                 Opcode::s_wait_storecnt, Opcode::s_wait_samplecnt, Opcode::s_wait_bvhcnt,
                                 Opcode::s_wait_kmcnt};
    std::size_t i = 0;
    while (!counts.limits(all_counters[i])) ++i;
    return graph_.make(opcodes[i], take(all_counters[i]));
  }

  /// Before GFX10, only a write to the whole of `vcc` brings `vccz` up to date.
  void track_vccz(std::uint32_t index) {
    const Step& step = graph_.steps[index];
    std::uint32_t& stale = *stale_vccz_;
    if (step.is(is::vcc_branch) && stale != no_step) {
      const Operand vcc = physical(reg::vcc, 2);
      plan_->edits.push_back({index, graph_.make(Opcode::s_mov_b64, {vcc, vcc})});
      if (settings_.record_faults) {
        plan_->faults.push_back({stale, index, index, vccz_unreliable.name, vccz_unreliable.problem, {}, {}});
      }
      stale = no_step;
    }
    for (const Operand definition : step.instruction->definitions()) {
      const Span span = Span::of(definition);
      if (span.overlaps(registers::vcc)) stale = span == registers::vcc ? pending_scalar_load() : index;
    }
    if (step.is(is::smem) && has_vccz_bug(target_)) stale = index;
  }

  std::uint32_t pending_scalar_load() const {
    if (!has_vccz_bug(target_)) return no_step;
    for (const Pending& operation : board_.pending()) {
      if (is_scalar_load(operation)) return operation.step;
    }
    return no_step;
  }

  void issue(std::uint32_t index) {
    const Step& step = graph_.steps[index];
    for (const Operation operation : Operations{step, target_, settings_.flat}) {
      board_.advance(operation.counter, operation.queue, capacities_[operation.counter] - 1);
      Pending pending{.counter = operation.counter, .queue = operation.queue, .step = index};
      if (operation.holds == Holds::results) {
        pending.duty = duty_beside_registers(step);
        const bool may_be_drained = operation.counter == Counter::store ? settings_.force : tracks_counts_;
        if (pending.duty != Duty::none || (may_be_drained && step.result().empty())) board_.add(pending);
      }
      const unsigned slots = operation.holds == Holds::results ? step.instruction->definition_count : step.slot_count();
      for (unsigned slot = 0; slot < slots; ++slot) {
        if (!holds(operation.holds, step, slot)) continue;
        const bool writes = operation.holds == Holds::results;
        pending.registers = step.exact_span(slot, target_);
        pending.duty = writes ? Duty::write : Duty::read;
        pending.path = writes && operation.counter != Counter::ds ? write_path(step, target_) : WritePath::none;
        board_.add(pending);
      }
    }
  }

  static bool holds(Holds what, const Step& step, unsigned slot) {
    if (what == Holds::results) return !step.span(slot).empty();
    if (step.is_definition(slot) || !step.span(slot).overlaps(registers::vector)) return false;
    return what == Holds::vector_sources || step.role(slot) == Role::data;
  }

  Duty duty_beside_registers(const Step& step) const {
    if (step.is(is::to_lds) && !step.is(is::store)) return Duty::fill_lds;
    if (step.is(is::scratch | is::flat) && step.is(is::store) && graph_.has(is::deallocation))
      return Duty::store_scratch;
    if (step.is(is::gds)) return is_gds_synchronization(step) ? Duty::synchronize : Duty::none;
    // Older targets wait for everything at a barrier.
    const bool meets_barrier = step.is(is::ds) && graph_.has(is::barrier) && can_back_off_barrier(target_);
    return meets_barrier && !info(step.opcode()).has(flag::cross_lane) ? Duty::use_lds : Duty::none;
  }

  const Graph& graph_;
  const Target& target_;
  WaitSettings settings_;
  bool tracks_vccz_;
  bool tracks_counts_;  // Whether operations that hold no register matter.
  Counts capacities_;
  Scoreboard board_;
  std::uint32_t* stale_vccz_ = nullptr;
  Plan* plan_ = nullptr;
  std::uint32_t at_ = 0;  // The step at hand,
  Counts needed_;         // and what must be waited for before it.
};

}  // namespace

Plan plan_waits(const Graph& graph, const WaitSettings& settings) {
  WaitPlanner planner{graph, settings};
  return solve<Outstanding>(graph, planner);
}

}  // namespace gpuir::amd::detail::flow

namespace gpuir::amd {

void insert_waits(Program& program, const WaitOptions& options) {
  using namespace detail::flow;
  const FlatAddresses flat = options.flat_is_global ? FlatAddresses::global : FlatAddresses::generic;
  edit_program(program, plan_waits(make_graph(program), {.flat = flat, .force = options.force}).edits);
}

}  // namespace gpuir::amd
