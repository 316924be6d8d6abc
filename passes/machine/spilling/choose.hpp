// Chooses the values of one file that live in memory.
//
// A spilled value takes a register only at its definition and at each use. The program is walked once, and wherever
// the others do not fit, constants and then those with the fewest accesses for their length are spilled for their
// whole life.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/passes/machine/liveness.hpp"
#include "gpuir/passes/machine/spilling/lifetimes.hpp"

namespace gpuir::machine::detail {

struct SpillChoice {
  std::vector<ValueId> values;
  unsigned registers = 0;  ///< The most that are needed at once without them.
};

enum class Candidates : std::uint8_t { constants, all };

template <Model M>
class SpillChooser {
  using Isa = typename M::Isa;

 public:
  SpillChooser(const Program<Isa>& program, const Liveness<M>& liveness, std::span<const Lifetime> lifetimes,
               RegisterFile file, unsigned limit, Candidates candidates = Candidates::all)
      : program_(program),
        liveness_(liveness),
        lifetimes_(lifetimes),
        file_(file),
        limit_(limit * 4),
        candidates_(candidates),
        is_spilled_(program.value_count()),
        positions_(program.value_count(), absent) {}

  /// Where one instruction alone needs more than the limit, the allocator will say so.
  SpillChoice run() && {
    for (BlockId block{0}; block.index < program_.blocks.size(); ++block.index) {
      relieve_edges(block);
      liveness_.for_each_live_out(program_, block, [&](Value value) { add(value); });
      relieve({});
      const auto& instructions = program_[block].instructions;
      for (std::size_t i = instructions.size(); i-- > 0;) {
        if (phi_flow<M>(*instructions[i])) break;
        relieve(instructions[i]->definitions());
        relieve(instructions[i]->operands());
        for (const Operand& operand : instructions[i]->operands()) {
          if (operand.is_value()) add(operand.value());
        }
      }
      clear();
    }
    return std::move(choice_);
  }

 private:
  static constexpr std::uint32_t absent = UINT32_MAX;

  // At the end of a block, each phi of a successor stands for the register that its operand needs.
  void relieve_edges(BlockId block) {
    const Flow flow = flow_of<Isa>(file_);
    for (const Exit& exit : liveness_.exits(block, flow)) {
      for (const Value value : liveness_.live_in(exit.successor, flow)) add(value);
      for_each_phi<M>(program_[exit.successor], flow, [&](const auto& phi) { add(phi.definition(0).value()); });
    }
    relieve({});
    clear();
  }

  /// Makes room for `slots`, which need registers whether spilled or not, and takes them out of the live set.
  void relieve(std::span<const Operand> slots) {
    unsigned needed = 0;
    for (const Operand& slot : slots) {
      if (!slot.is_value() || !presses_on<M>(slot.file(), file_)) continue;
      remove(slot.value());
      needed += slot.dwords() * 4;
    }
    while (needed + demand_ > limit_ && !victims_.empty()) {
      const ValueId id = victims_.take();
      if (positions_[id.index] == absent) continue;
      is_spilled_[id.index] = true;
      choice_.values.push_back(id);
      remove(program_.value(id));
    }
    choice_.registers = std::max(choice_.registers, (needed + demand_ + 3) / 4);
  }

  void add(Value value) {
    const std::uint32_t id = value.id.index;
    if (!presses_on<M>(value.register_class.file, file_) || is_spilled_[id] || positions_[id] != absent) return;
    positions_[id] = static_cast<std::uint32_t>(live_.size());
    live_.push_back(value);
    demand_ += footprint<M>(value.register_class);
    const Lifetime& lifetime = lifetimes_[id];
    if (lifetime.is_constant() || (lifetime.can_spill && candidates_ == Candidates::all))
      victims_.add(value.id, lifetime);
  }

  void remove(Value value) {
    const std::uint32_t position = positions_[value.id.index];
    if (position == absent) return;
    positions_[live_.back().id.index] = position;
    positions_[value.id.index] = absent;
    live_[position] = live_.back();
    live_.pop_back();
    demand_ -= footprint<M>(value.register_class);
  }

  void clear() {
    while (!live_.empty()) remove(live_.back());
    victims_.clear();
  }

  const Program<Isa>& program_;
  const Liveness<M>& liveness_;
  std::span<const Lifetime> lifetimes_;
  RegisterFile file_;
  unsigned limit_;  ///< In bytes, like the demand.
  Candidates candidates_;
  std::vector<bool> is_spilled_;
  SpillChoice choice_;

  // The live values that are not spilled.
  std::vector<Value> live_;
  std::vector<std::uint32_t> positions_;
  unsigned demand_ = 0;
  Victims victims_;
};

}  // namespace gpuir::machine::detail
