#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "gpuir/core/arena.hpp"
#include "gpuir/core/cfg.hpp"
#include "gpuir/core/instruction.hpp"

namespace gpuir {

/// Phis come first and branches last. Without an unconditional branch, the wave goes on to the next block.
template <InstructionSet Isa>
struct Block {
  std::vector<Instruction<Isa>*> instructions;
  Edges logical;
  Edges linear;

  Edges& edges(Flow flow) { return flow == Flow::logical ? logical : linear; }
  const Edges& edges(Flow flow) const { return flow == Flow::logical ? logical : linear; }
};

/// Machine code as blocks in the order of the final code; the first is the entry.
///
/// Before register allocation it is in SSA form, and only the back edge of a loop leads to an earlier block.
template <InstructionSet Isa>
class Program {
 public:
  explicit Program(typename Isa::Properties properties) : properties(std::move(properties)) {}

  typename Isa::Properties properties;
  std::vector<Block<Isa>> blocks;

  Block<Isa>& operator[](BlockId block) { return blocks[block.index]; }
  const Block<Isa>& operator[](BlockId block) const { return blocks[block.index]; }

  BlockId add_block() {
    blocks.emplace_back();
    return {static_cast<std::uint32_t>(blocks.size() - 1)};
  }

  void add_edge(Flow flow, BlockId from, BlockId to) {
    (*this)[from].edges(flow).successors.push_back(to);
    (*this)[to].edges(flow).predecessors.push_back(from);
  }

  Value add_value(RegisterClass register_class) {
    value_classes_.push_back(register_class);
    return {{static_cast<std::uint32_t>(value_classes_.size() - 1)}, register_class};
  }
  std::size_t value_count() const { return value_classes_.size(); }
  Value value(ValueId id) const { return {id, value_classes_[id.index]}; }

  /// An instruction with empty slots that is in no block yet. It lives as long as the program.
  Instruction<Isa>* make(typename Isa::Opcode opcode, std::size_t definitions, std::size_t operands) {
    return arena_.make<Instruction<Isa>>(Instruction<Isa>{
        .opcode = opcode,
        .definition_count = static_cast<std::uint16_t>(definitions),
        .operand_count = static_cast<std::uint16_t>(operands),
        .fields = Isa::fields_for(opcode),
        .slot_data = arena_.make_array<Operand>(definitions + operands).data(),
    });
  }

  Instruction<Isa>* clone(const Instruction<Isa>& original) {
    auto* const copy = arena_.make<Instruction<Isa>>(original);
    copy->slot_data = arena_.make_array<Operand>(original.slot_count()).data();
    for (std::size_t i = 0; i < original.slot_count(); ++i) copy->slot_data[i] = original.slot_data[i];
    return copy;
  }

 private:
  detail::Arena arena_;
  std::vector<RegisterClass> value_classes_;
};

}  // namespace gpuir
