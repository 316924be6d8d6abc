// Register allocation on SSA form, in one walk over the blocks; docs/allocation.md has the design.
//
// Afterwards every value slot has a register. A value keeps its id when it moves, so copies define it again, and the
// operands of each phi are in the phi's register.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/machine/allocation/affinities.hpp"
#include "gpuir/passes/machine/allocation/edges.hpp"
#include "gpuir/passes/machine/allocation/register_state.hpp"
#include "gpuir/passes/machine/liveness.hpp"

namespace gpuir::machine::detail {

template <Model M>
class Allocator {
  using Isa = typename M::Isa;

 public:
  /// Last uses must be marked, and phi operands isolated.
  Allocator(const M& model, Program<Isa>& program, const Liveness<M>& liveness, const PerFile<Bank>& banks)
      : model_(model),
        program_(program),
        liveness_(liveness),
        has_parts_(has_parts<M>(program)),
        affinities_(program.value_count()),
        state_(banks, has_parts_ ? std::optional{M::part_file} : std::nullopt, program.value_count(), affinities_) {}

  Status run() {
    survey();
    const auto block_count = static_cast<std::uint32_t>(program_.blocks.size());
    for (BlockId block{0}; block.index < block_count; ++block.index) {
      if (Status status = enter(block); !status) return status;
      if (Status status = assign_instructions(block); !status) return status;
      leave(block);
    }
    for (BlockId block{0}; block.index < block_count; ++block.index) {
      for (const Flow flow : both_flows) {
        if (Status status = resolve_edges(block, flow); !status) return status;
      }
    }
    return {};
  }

 private:
  using Home = RegisterState::Home;

  /// Where a block's live-in values of one graph are: at the end of each predecessor, then at its own start.
  std::span<Home> snapshot(BlockId block, Flow flow, std::size_t position) {
    const std::size_t size = liveness_.live_in(block, flow).size();
    return {snapshots_.data() + snapshot_starts_[block_key(block, flow)] + position * size, size};
  }
  /// Only phis can move a value from where the earliest predecessor left it.
  std::span<Home> entry_snapshot(BlockId block, Flow flow) {
    const BlockList& predecessors = program_[block].edges(flow).predecessors;
    return snapshot(block, flow, has_phis(block) ? predecessors.size() : earliest(predecessors));
  }
  bool has_phis(BlockId block) const {
    return !program_[block].instructions.empty() && phi_flow<M>(*program_[block].instructions[0]);
  }
  void record(BlockId block, Flow flow, std::span<Home> locations) const {
    const auto values = liveness_.live_in(block, flow);
    for (std::size_t i = 0; i < values.size(); ++i) locations[i] = state_.home(values[i].id);
  }

  void survey() {
    std::size_t total = 0;
    snapshot_starts_.reserve(program_.blocks.size() * 2);
    for (BlockId block{0}; block.index < program_.blocks.size(); ++block.index) {
      for (const Flow flow : both_flows) {
        snapshot_starts_.push_back(total);
        total += liveness_.live_in(block, flow).size() * (program_[block].edges(flow).predecessors.size() + 1);
      }
      for (const Flow flow : both_flows) {
        const BlockList& predecessors = program_[block].edges(flow).predecessors;
        for_each_phi<M>(program_[block], flow, [&](const Instruction<Isa>& phi) {
          for (std::size_t i = 0; i < phi.operand_count; ++i) {
            affinities_.join(phi.definition(0), phi.operand(i), predecessors[i] >= block);
          }
        });
      }
    }
    snapshots_.resize(total);
    // Backwards, since advice passes from a result to the operands that it is made of.
    for (auto block = program_.blocks.rbegin(); block != program_.blocks.rend(); ++block) {
      std::for_each(block->instructions.rbegin(), block->instructions.rend(), [&](const auto* node) { survey(*node); });
    }
  }

  void survey(const Instruction<Isa>& instruction) {
    for (const Operand& slot : instruction.slots()) {
      if (slot.is_physical()) state_.reserve(slot.reg(), slot.dwords());
    }
    if (instruction.definition_count == 0 || !instruction.definition(0).is_value()) return;
    const Operand& result = instruction.definition(0);
    if (M::pseudo(instruction) == Pseudo::create_vector) return affinities_.add_vector(result, instruction.operands());
    if (!affinities_.has_advice(result.id())) return;
    if (M::pseudo(instruction) == Pseudo::split_vector) {
      return affinities_.add_split(instruction.operand(0), instruction.definitions());
    }
    if (phi_flow<M>(instruction)) return affinities_.share_membership(result, instruction.operands());
    affinities_.follow_loop(result, instruction.operands());
    const Constraints constraints = model_.constraints(instruction);
    const auto kept = constraints.tied_operand ? constraints.tied_operand : constraints.reused_operand;
    if (kept && instruction.operand(*kept).ends_life()) {
      affinities_.share_membership(result, instruction.operands().subspan(*kept, 1));
    }
  }

  Status enter(BlockId block) {
    state_.clear();
    for (const Flow flow : both_flows) {
      const auto values = liveness_.live_in(block, flow);
      if (values.empty()) continue;
      const BlockList& predecessors = program_[block].edges(flow).predecessors;
      if (predecessors.empty() || predecessors[earliest(predecessors)] >= block) {
        return at_start(block,
                        {ErrorCode::illegal, "value %" + std::to_string(values[0].id.index) + " reaches block " +
                                                 std::to_string(block.index) + " without being defined before it"});
      }
      state_.restore(values, snapshot(block, flow, earliest(predecessors)));
    }
    if (!has_phis(block)) return {};
    if (Status status = assign_phis(block); !status) return status;
    for (const Flow flow : both_flows) record(block, flow, entry_snapshot(block, flow));
    return {};
  }

  // The earliest edge is served first, since it may have no place for copies. Values that move to make room for a phi
  // need no copy here: the edges bring them to where they end up.
  Status assign_phis(BlockId block) {
    auto& instructions = program_[block].instructions;
    std::erase_if(instructions, [](const auto* node) { return phi_flow<M>(*node) && node->definition(0).ends_life(); });

    homeless_.clear();
    for (const Flow flow : both_flows) {
      const std::size_t position = earliest(program_[block].edges(flow).predecessors);
      for_each_phi<M>(program_[block], flow, [&](Instruction<Isa>& phi) {
        if (!takes_over(phi, phi.operand(position))) homeless_.push_back(&phi);
      });
    }
    for (Instruction<Isa>* const phi : homeless_) {
      const auto gives_register = [&](const Operand& operand) { return takes_over(*phi, operand); };
      if (std::any_of(phi->operands().begin(), phi->operands().end(), gives_register)) continue;
      phi->definition(0).clear_register();
      if (!state_.assign(Pseudo::none, phi->definitions(), {}, {}, {1, 1})) return refusal(*phi, block);
    }
    for (const Flow flow : both_flows) {
      for_each_phi<M>(program_[block], flow, [&](Instruction<Isa>& phi) {
        phi.definition(0).set_register(state_.location(phi.definition(0).id()));
        affinities_.place_phi(phi.definition(0).id(), phi.definition(0).reg());
      });
    }
    return {};
  }

  bool takes_over(const Instruction<Isa>& phi, const Operand& operand) {
    return operand.has_register() && state_.try_put(phi.definition(0).value(), operand.reg());
  }

  Status assign_instructions(BlockId block) {
    auto& instructions = program_[block].instructions;
    rewritten_.clear();
    auto unchanged = instructions.begin();
    for (auto next = instructions.begin(); next != instructions.end(); ++next) {
      Instruction<Isa>& instruction = **next;
      if (phi_flow<M>(instruction)) continue;
      if (!state_.assign(M::pseudo(instruction), instruction.definitions(), instruction.operands(),
                         model_.constraints(instruction), has_parts_ ? reach(instruction) : Reach{})) {
        return refusal(instruction, block);
      }
      if (state_.copies().empty()) continue;
      rewritten_.insert(rewritten_.end(), std::exchange(unchanged, next), next);
      rewritten_.emplace_back(make_parallel_copy<M>(program_, state_.copies()))->origin = instruction.origin;
    }
    if (rewritten_.empty()) return {};
    rewritten_.insert(rewritten_.end(), unchanged, instructions.end());
    instructions = rewritten_;
    return {};
  }

  Reach reach(const Instruction<Isa>& instruction) const {
    if (is_copy(M::pseudo(instruction))) return {1, 1};
    const auto slots = instruction.slots();
    return std::any_of(slots.begin(), slots.end(), holds_part<M>) ? model_.reach(instruction) : Reach{};
  }

  void leave(BlockId block) {
    for (const Flow flow : both_flows) {
      for (const Exit& exit : liveness_.exits(block, flow)) {
        record(exit.successor, flow, snapshot(exit.successor, flow, exit.position));
        for_each_phi<M>(program_[exit.successor], flow, [&](Instruction<Isa>& phi) {
          Operand& operand = phi.operand(exit.position);
          if (operand.is_value()) operand.set_register(state_.location(operand.id()));
        });
      }
    }
  }

  Status resolve_edges(BlockId block, Flow flow) {
    const auto values = liveness_.live_in(block, flow);
    if (!has_phis(block) && program_[block].edges(flow).predecessors.size() <= 1) return {};
    const auto wanted = entry_snapshot(block, flow);
    for (std::size_t position = 0; position < program_[block].edges(flow).predecessors.size(); ++position) {
      copies_.clear();
      const auto found = snapshot(block, flow, position);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (found[i].reg == wanted[i].reg) continue;
        copies_.push_back({{values[i], wanted[i].reg}, {values[i], found[i].reg}});
      }
      for_each_phi<M>(program_[block], flow, [&](Instruction<Isa>& phi) {
        const Operand& result = phi.definition(0);
        Operand& operand = phi.operand(position);
        if (operand.is_undefined() || (operand.has_register() && operand.reg() == result.reg())) return;
        copies_.push_back({{program_.add_value(result.register_class()), result.reg()}, operand});
        operand = copies_.back().to;
      });
      if (copies_.empty()) continue;
      const BlockId from = program_[block].edges(flow).predecessors[position];
      if (const Status status = insert_edge_copies<M>(program_, flow, from, block, copies_); !status) {
        return at_start(block, status.error());
      }
    }
    return {};
  }

  /// Why the state refused an instruction.
  Error refusal(const Instruction<Isa>& instruction, BlockId block) const {
    const std::string subject = "an instruction in block " + std::to_string(block.index);
    const Location place = M::location(program_, instruction.origin);
    const Bank* const bank = state_.full_bank();
    if (bank == nullptr) return {ErrorCode::illegal, subject + " pins two values to one register", place};
    return {ErrorCode::limit,
            subject + " needs more than the " + std::to_string(bank->count) + " " + std::string{bank->name} +
                " that there are",
            place};
  }

  Error at_start(BlockId block, Error error) const {
    const auto& instructions = program_[block].instructions;
    if (!instructions.empty()) error.location = M::location(program_, instructions[0]->origin);
    return error;
  }

  M model_;
  Program<Isa>& program_;
  const Liveness<M>& liveness_;
  bool has_parts_;
  Affinities affinities_;
  RegisterState state_;
  std::vector<std::size_t> snapshot_starts_;
  std::vector<Home> snapshots_;

  // Kept between blocks to save allocations.
  std::vector<Instruction<Isa>*> homeless_;
  std::vector<Instruction<Isa>*> rewritten_;
  std::vector<Copy> copies_;
};

}  // namespace gpuir::machine::detail
