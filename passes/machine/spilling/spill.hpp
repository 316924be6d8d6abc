// Rewrites a program so that the chosen values of one file live in numbered slots of 32 bits, keeping SSA form.
// A constant needs no slot: it is made again for each use.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "gpuir/passes/machine/exits.hpp"
#include "gpuir/passes/machine/spilling/lifetimes.hpp"

namespace gpuir::machine::detail {

struct Spills {
  std::uint32_t values = 0;  ///< Without constants.
  std::uint32_t slots = 0;
};

template <Model M>
class Spiller {
  using Isa = typename M::Isa;
  using Node = Instruction<Isa>;

 public:
  Spiller(Program<Isa>& program, const Exits& exits, std::span<const Lifetime> lifetimes, RegisterFile file)
      : program_(program), exits_(exits), lifetimes_(lifetimes), file_(file), slots_(program.value_count(), no_slot) {}

  /// Adds to `earlier`, the spills that the file has so far. Liveness and the lifetimes are out of date afterwards.
  Spills run(std::span<const ValueId> chosen, Spills earlier = {}) {
    spills_ = earlier;
    assign_slots(chosen);
    first_staging_slot_ = spills_.slots;
    for (auto& block : program_.blocks) rewrite_instructions(block);
    for (BlockId block{0}; block.index < program_.blocks.size(); ++block.index) rewrite_exits(block);
    for (auto& block : program_.blocks) {
      std::erase_if(block.instructions,
                    [&](const Node* node) { return phi_flow<M>(*node) && is_spilled(node->definition(0)); });
    }
    return spills_;
  }

 private:
  static constexpr std::uint32_t no_slot = UINT32_MAX;
  static constexpr std::uint32_t remade = no_slot - 1;
  static constexpr std::size_t largest_value = 32;

  bool is_spilled(const Operand& slot) const {
    return slot.is_value() && slot.id().index < slots_.size() && slots_[slot.id().index] != no_slot;
  }

  bool is_remade(const Operand& slot) const { return is_spilled(slot) && slots_[slot.id().index] == remade; }
  const Operand& constant_of(const Operand& slot) const { return lifetimes_[slot.id().index].constant; }

  // Values of one size share a slot if their lifetimes do not meet.
  void assign_slots(std::span<const ValueId> chosen) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> by_start;
    for (const ValueId id : chosen) {
      slots_[id.index] = remade;
      if (!lifetimes_[id.index].is_constant()) by_start.emplace_back(lifetimes_[id.index].first, id.index);
    }
    std::sort(by_start.begin(), by_start.end());
    spills_.values += static_cast<std::uint32_t>(by_start.size());

    using Tenancy = std::pair<std::uint32_t, std::uint32_t>;  // Its end, and the slot.
    std::vector<std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>>> by_size(largest_value + 1);
    for (const auto& [start, id] : by_start) {
      const unsigned dwords = program_.value({id}).register_class.dwords();
      auto& tenancies = by_size[dwords];
      if (!tenancies.empty() && tenancies.top().first < start) {
        slots_[id] = tenancies.top().second;
        tenancies.pop();
      } else {
        slots_[id] = std::exchange(spills_.slots, spills_.slots + dwords);
      }
      tenancies.emplace(lifetimes_[id].last, slots_[id]);
    }
  }

  void rewrite_instructions(Block<Isa>& block) {
    output_.clear();
    for (Node* const instruction : block.instructions) {
      const bool is_phi = phi_flow<M>(*instruction).has_value();
      if (instruction->definition_count == 1 && is_remade(instruction->definition(0))) continue;
      origin_ = instruction->origin;
      rewrite_operands(*instruction, is_phi);
      output_.push_back(instruction);
      for (const Operand& definition : instruction->definitions()) {
        if (!is_phi && is_spilled(definition)) store(definition.value(), slots_[definition.id().index]);
      }
    }
    block.instructions = output_;
  }

  // A value that is read twice is loaded once: an instruction may be limited in how many registers it reads.
  void rewrite_operands(Node& instruction, bool is_phi) {
    const Pseudo pseudo = M::pseudo(instruction);
    const std::span<Operand> operands = instruction.operands();
    for (auto next = operands.begin(); next != operands.end(); ++next) {
      const Operand old = *next;
      const bool is_plain_copy = is_copy(pseudo) && pseudo != Pseudo::split_vector && !old.has_register();
      if (is_remade(old) && (is_phi || is_plain_copy)) {
        *next = constant_of(old);
      } else if (is_spilled(old) && !is_phi) {
        const Value fresh = is_remade(old) ? define(Pseudo::parallel_copy, old.register_class(), constant_of(old))
                                           : reload(old, slots_[old.id().index]);
        for (Operand& slot : std::span{next, operands.end()}) {
          if (slot.is_value() && slot.id() == old.id()) slot = slot.with_value(fresh);
        }
      }
    }
  }

  // The phis of a block take their operands at once. So one that reads another's slot does so from a staged copy.
  void rewrite_exits(BlockId block) {
    const Flow flow = flow_of<Isa>(file_);
    output_.clear();
    std::vector<std::pair<Operand*, std::uint32_t>> reloads;
    std::uint32_t next_staging_slot = first_staging_slot_;
    for (const Exit& exit : exits_.of(block, flow)) {
      std::vector<std::uint32_t> sources;
      for_each_phi<M>(program_[exit.successor], flow, [&](Node& phi) {
        const Operand& operand = phi.operand(exit.position);
        sources.push_back(is_spilled(operand) ? slots_[operand.id().index] : no_slot);
        if (!is_spilled(operand) || exit.successor > block) return;
        store(reload(operand, sources.back()), next_staging_slot);
        sources.back() = std::exchange(next_staging_slot, next_staging_slot + operand.dwords());
      });

      auto source = sources.begin();
      for_each_phi<M>(program_[exit.successor], flow, [&](Node& phi) {
        Operand& operand = phi.operand(exit.position);
        const std::uint32_t slot = *source++;
        const Operand& result = phi.definition(0);
        origin_ = phi.origin;
        if (!is_spilled(result)) {
          if (slot != no_slot) reloads.emplace_back(&operand, slot);
        } else if (!operand.is_undefined()) {
          store(slot != no_slot ? reload(operand, slot) : in_register(operand, result.register_class()),
                slots_[result.id().index]);
        }
      });
    }
    for (const auto& [operand, slot] : reloads) *operand = reload(*operand, slot);
    spills_.slots = std::max(spills_.slots, next_staging_slot);

    auto& instructions = program_[block].instructions;
    const auto position = static_cast<std::ptrdiff_t>(exit_position<M>(program_[block], flow));
    instructions.insert(instructions.begin() + position, output_.begin(), output_.end());
  }

  Value define(Pseudo pseudo, RegisterClass register_class, const Operand& source) {
    Node* const node = output_.emplace_back(program_.make(M::opcode(pseudo), 1, 1));
    node->definition(0) = program_.add_value(register_class);
    node->operand(0) = source;
    node->origin = origin_;
    return node->definition(0).value();
  }

  Value reload(const Operand& spilled, std::uint32_t slot) {
    return define(Pseudo::reload, spilled.register_class(), Operand::constant(slot));
  }

  Value in_register(const Operand& operand, RegisterClass register_class) {
    return operand.is_in(register_class.file) ? operand.value()
                                              : define(Pseudo::parallel_copy, register_class, operand);
  }

  void store(Value value, std::uint32_t slot) {
    Node* const node = output_.emplace_back(program_.make(M::opcode(Pseudo::spill), 0, 2));
    node->operand(0) = value;
    node->operand(1) = Operand::constant(slot);
    node->origin = origin_;
  }

  Program<Isa>& program_;
  const Exits& exits_;
  std::span<const Lifetime> lifetimes_;
  RegisterFile file_;
  std::vector<std::uint32_t> slots_;
  std::uint32_t first_staging_slot_ = 0;
  std::uint32_t origin_ = 0;
  Spills spills_;
  std::vector<Node*> output_;
};

}  // namespace gpuir::machine::detail
