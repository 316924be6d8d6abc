// Register allocation on SSA form, in one walk over the blocks; docs/architecture.md has the design.
//
// Afterwards every value slot has a register. A value keeps its id when it moves, so copies define it again, and the
// operands of each phi are in the phi's register.
#pragma once

#include <array>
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
        affinities_(program.value_count()),
        state_(banks, program.value_count(), affinities_) {}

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
  /// Where a block's live-in values of one graph are: at the end of each predecessor, then at its own start.
  std::span<Register> snapshot(BlockId block, Flow flow, std::size_t position) {
    const std::size_t size = liveness_.live_in(block, flow).size();
    return {snapshots_.data() + snapshot_starts_[block.index * 2 + static_cast<unsigned>(flow)] + position * size,
            size};
  }
  std::span<Register> entry_snapshot(BlockId block, Flow flow) {
    return snapshot(block, flow, program_[block].edges(flow).predecessors.size());
  }
  void record(BlockId block, Flow flow, std::span<Register> locations) const {
    const auto values = liveness_.live_in(block, flow);
    for (std::size_t i = 0; i < values.size(); ++i) locations[i] = state_.location(values[i]);
  }

  void survey() {
    std::size_t total = 0;
    for (BlockId block{0}; block.index < program_.blocks.size(); ++block.index) {
      for (const Flow flow : both_flows) {
        snapshot_starts_.push_back(total);
        total += liveness_.live_in(block, flow).size() * (program_[block].edges(flow).predecessors.size() + 1);
      }
      for (const Instruction<Isa>* const instruction : program_[block].instructions) survey(*instruction);
    }
    snapshots_.resize(total);
  }

  void survey(const Instruction<Isa>& instruction) {
    for (const Operand& slot : instruction.slots()) {
      if (slot.kind() == Operand::Kind::physical) state_.reserve(slot.reg(), slot.dwords());
    }
    if (phi_flow<M>(instruction)) {
      for (const Operand& operand : instruction.operands()) affinities_.join(instruction.definition(0), operand);
    } else if (M::pseudo(instruction) == Pseudo::create_vector) {
      affinities_.add_vector(instruction.definition(0), instruction.operands());
    }
  }

  Status enter(BlockId block) {
    state_.clear();
    for (const Flow flow : both_flows) {
      const auto values = liveness_.live_in(block, flow);
      if (values.empty()) continue;
      const BlockList& predecessors = program_[block].edges(flow).predecessors;
      if (predecessors.empty() || predecessors[earliest(predecessors)] >= block) {
        return Error{ErrorCode::illegal, "value %" + std::to_string(values[0].index) + " reaches block " +
                                             std::to_string(block.index) + " without being defined before it"};
      }
      const auto locations = snapshot(block, flow, earliest(predecessors));
      for (std::size_t i = 0; i < values.size(); ++i) state_.put(program_.value(values[i]), locations[i]);
    }
    if (Status status = assign_phis(block); !status) return status;
    for (const Flow flow : both_flows) record(block, flow, entry_snapshot(block, flow));
    return {};
  }

  // The earliest edge is served first, since it may have no place for copies. Values that move to make room for a phi
  // need no copy here: the edges bring them to where they end up.
  Status assign_phis(BlockId block) {
    auto& instructions = program_[block].instructions;
    if (instructions.empty() || !phi_flow<M>(*instructions[0])) return {};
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
      if (const auto full = state_.assign(Pseudo::none, phi->definitions(), {}, {})) return no_room(*full, block);
    }
    for (const Flow flow : both_flows) {
      for_each_phi<M>(program_[block], flow, [&](Instruction<Isa>& phi) {
        phi.definition(0).set_register(state_.location(phi.definition(0).id()));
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
    for (Instruction<Isa>* const instruction : instructions) {
      if (!phi_flow<M>(*instruction)) {
        if (pins_clash(instruction->definitions()) || pins_clash(instruction->operands())) {
          return Error{ErrorCode::illegal,
                       "an instruction in block " + std::to_string(block.index) + " pins two values to one register"};
        }
        const auto full = state_.assign(M::pseudo(*instruction), instruction->definitions(), instruction->operands(),
                                        model_.constraints(*instruction));
        if (full) return no_room(*full, block);
        if (!state_.copies().empty()) rewritten_.push_back(make_parallel_copy<M>(program_, state_.copies()));
      }
      rewritten_.push_back(instruction);
    }
    if (rewritten_.size() != instructions.size()) instructions = rewritten_;
    return {};
  }

  bool pins_clash(std::span<const Operand> slots) {
    ++pin_round_;
    for (const Operand& slot : slots) {
      for (unsigned i = 0; slot.has_register() && i < slot.dwords(); ++i) {
        const Pin pin{pin_round_, slot.is_value() ? slot.id() : ValueId{}, slot.is_value() ? slot.reg() : Register{}};
        const Pin other = std::exchange(pins_[slot.reg().index() + i], pin);
        if (other.round == pin.round && (other.value != pin.value || other.first != pin.first)) return true;
      }
    }
    return false;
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
    const auto wanted = entry_snapshot(block, flow);
    for (std::size_t position = 0; position < program_[block].edges(flow).predecessors.size(); ++position) {
      copies_.clear();
      const auto found = snapshot(block, flow, position);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (found[i] == wanted[i]) continue;
        copies_.push_back({{program_.value(values[i]), wanted[i]}, {program_.value(values[i]), found[i]}});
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
      if (Status status = insert_edge_copies<M>(program_, flow, from, block, copies_); !status) return status;
    }
    return {};
  }

  Error no_room(RegisterFile file, BlockId block) const {
    const Bank& bank = state_.bank(file);
    return {ErrorCode::limit, "block " + std::to_string(block.index) + " needs more than the " +
                                  std::to_string(bank.count) + " " + std::string{bank.name} + " that there are"};
  }

  M model_;
  Program<Isa>& program_;
  const Liveness<M>& liveness_;
  Affinities affinities_;
  RegisterState state_;
  std::vector<std::size_t> snapshot_starts_;
  std::vector<Register> snapshots_;

  struct Pin {
    std::uint32_t round = 0;
    ValueId value;
    Register first;
  };
  std::array<Pin, register_count> pins_{};
  std::uint32_t pin_round_ = 0;

  // Kept between blocks to save allocations.
  std::vector<Instruction<Isa>*> homeless_;
  std::vector<Instruction<Isa>*> rewritten_;
  std::vector<Copy> copies_;
};

}  // namespace gpuir::machine::detail
