// Chooses the values of one file that live in memory.
//
// A spilled value takes a register only at its definition and at each use. The program is walked once, and wherever
// the others do not fit, those with the fewest accesses for their length are spilled for their whole life.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/passes/machine/liveness.hpp"
#include "gpuir/passes/machine/spilling/lifetimes.hpp"

namespace gpuir::machine::detail {

template <Model M>
class SpillChooser {
  using Isa = typename M::Isa;

 public:
  SpillChooser(const Program<Isa>& program, const Liveness<M>& liveness, std::span<const Lifetime> lifetimes,
               RegisterFile file, unsigned limit)
      : program_(program),
        liveness_(liveness),
        lifetimes_(lifetimes),
        file_(file),
        limit_(limit),
        is_spilled_(program.value_count()),
        positions_(program.value_count(), absent) {}

  /// Where one instruction alone needs more than the limit, the allocator will say so.
  std::vector<bool> run() && {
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
    return std::move(is_spilled_);
  }

 private:
  static constexpr std::uint32_t absent = UINT32_MAX;

  // At the end of a block, each phi of a successor stands for the register that its operand needs.
  void relieve_edges(BlockId block) {
    const Flow flow = flow_of<Isa>(file_);
    for (const Exit& exit : liveness_.exits(block, flow)) {
      for (const ValueId id : liveness_.live_in(exit.successor, flow)) add(program_.value(id));
      for_each_phi<M>(program_[exit.successor], flow, [&](const auto& phi) { add(phi.definition(0).value()); });
    }
    relieve({});
    clear();
  }

  /// Makes room for `slots`, which need registers whether spilled or not, and takes them out of the live set.
  void relieve(std::span<const Operand> slots) {
    unsigned needed = 0;
    for (const Operand& slot : slots) {
      if (!slot.is_value() || slot.file() != file_) continue;
      remove(slot.value());
      needed += slot.dwords();
    }
    if (needed + demand_ <= limit_) return;

    std::vector<Value> candidates;
    std::copy_if(live_.begin(), live_.end(), std::back_inserter(candidates),
                 [&](Value value) { return lifetimes_[value.id.index].can_spill; });
    const auto is_denser = [&](Value a, Value b) {
      return std::pair{lifetimes_[a.id.index].density(), a.id} > std::pair{lifetimes_[b.id.index].density(), b.id};
    };
    std::make_heap(candidates.begin(), candidates.end(), is_denser);
    for (; needed + demand_ > limit_ && !candidates.empty(); candidates.pop_back()) {
      std::pop_heap(candidates.begin(), candidates.end(), is_denser);
      is_spilled_[candidates.back().id.index] = true;
      remove(candidates.back());
    }
  }

  void add(Value value) {
    const std::uint32_t id = value.id.index;
    if (value.register_class.file != file_ || is_spilled_[id] || positions_[id] != absent) return;
    positions_[id] = static_cast<std::uint32_t>(live_.size());
    live_.push_back(value);
    demand_ += value.register_class.dwords();
  }

  void remove(Value value) {
    const std::uint32_t position = positions_[value.id.index];
    if (position == absent) return;
    positions_[live_.back().id.index] = position;
    positions_[value.id.index] = absent;
    live_[position] = live_.back();
    live_.pop_back();
    demand_ -= value.register_class.dwords();
  }

  void clear() {
    while (!live_.empty()) remove(live_.back());
  }

  const Program<Isa>& program_;
  const Liveness<M>& liveness_;
  std::span<const Lifetime> lifetimes_;
  RegisterFile file_;
  unsigned limit_;
  std::vector<bool> is_spilled_;

  // The live values that are not spilled.
  std::vector<Value> live_;
  std::vector<std::uint32_t> positions_;
  unsigned demand_ = 0;
};

}  // namespace gpuir::machine::detail
