// An independent check of an allocation, which shares no analysis with the allocator.
//
// It runs the program on symbols: each register holds one word of one value, or nothing known; in a program with
// parts, each byte holds one byte of a value. Where paths meet, a
// register keeps its content only if they agree. Every operand must then find its value where it claims to be.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/machine/model.hpp"

namespace gpuir::machine::detail {

template <Model M>
class AllocationChecker {
  using Isa = typename M::Isa;

 public:
  AllocationChecker(const M& model, const Program<Isa>& program)
      : model_(model), program_(program), cell_bytes_(has_parts<M>(program) ? 1 : 4), exits_(program.blocks.size()) {}

  Status run() {
    // Contents only ever become unknown, so this ends. The errors of the last round are those of the fixed point.
    for (bool changed = true; changed;) {
      changed = false;
      errors_.clear();
      for (BlockId block{0}; block.index < program_.blocks.size(); ++block.index) {
        Contents contents = entry_of(block);
        for (const Instruction<Isa>* const instruction : program_[block].instructions) {
          step(block, *instruction, contents);
        }
        changed = changed || contents != exits_[block.index];
        exits_[block.index] = std::move(contents);
      }
    }
    return std::move(errors_);
  }

 private:
  struct Word {
    ValueId value;
    std::uint8_t number = 0;
    Flow flow = Flow::logical;

    friend bool operator==(const Word&, const Word&) = default;
  };
  using Contents = std::vector<Word>;  ///< Empty for a block that has not been run yet.

  static Word word_of(const Operand& slot, unsigned number) {
    if (!slot.is_value()) return {};
    return {slot.id(), static_cast<std::uint8_t>(number), flow_of<Isa>(slot.file())};
  }

  /// The cells that hold a slot's value, and those that a write of it changes.
  struct Cells {
    unsigned first = 0;
    unsigned held = 0;
    unsigned written = 0;
  };

  Cells cells_of(const Instruction<Isa>& instruction, const Operand& slot) const {
    const unsigned bytes = footprint<M>(slot.register_class());
    if (cell_bytes_ == 4) return {slot.reg().index(), slot.dwords(), slot.dwords()};
    if (is_copy(M::pseudo(instruction))) return {slot.reg().address, bytes, bytes};
    if (!holds_part<M>(slot)) return {slot.reg().address, slot.dwords() * 4, slot.dwords() * 4};
    const Extent extent = model_.extent(instruction, static_cast<std::size_t>(&slot - instruction.slots().data()));
    return {slot.reg().index() * 4 + extent.byte, bytes, std::max(bytes, extent.written)};
  }

  Contents entry_of(BlockId block) const {
    Contents contents(register_count * 4 / cell_bytes_);
    for (const Flow flow : both_flows) {
      bool is_first = true;
      for (const BlockId predecessor : program_[block].edges(flow).predecessors) {
        const Contents& other = exits_[predecessor.index];
        if (other.empty()) continue;
        for (std::size_t i = 0; i < contents.size(); ++i) {
          if (is_first && other[i].value && other[i].flow == flow) contents[i] = other[i];
          if (!is_first && contents[i].flow == flow && contents[i] != other[i]) contents[i] = {};
        }
        is_first = false;
      }
    }
    return contents;
  }

  void step(BlockId block, const Instruction<Isa>& instruction, Contents& contents) {
    const auto lacks_register = [](const Operand& slot) { return slot.is_value() && !slot.has_register(); };
    if (std::any_of(instruction.slots().begin(), instruction.slots().end(), lacks_register)) {
      return report(block, instruction.slots()[0], "is in an instruction that was not allocated");
    }
    if (const std::optional<Flow> flow = phi_flow<M>(instruction)) {
      check_phi(block, instruction, *flow);
    } else {
      for (const Operand& operand : instruction.operands()) check_read(block, instruction, operand, contents);
      check_constraints(block, instruction);
    }
    for (const Operand& definition : instruction.definitions()) {
      if (!definition.has_register()) continue;
      const Cells cells = cells_of(instruction, definition);
      for (unsigned i = 0; i < cells.written; ++i) {
        contents[cells.first + i] = i < cells.held ? word_of(definition, i) : Word{};
      }
    }
  }

  void check_phi(BlockId block, const Instruction<Isa>& phi, Flow flow) {
    for (std::size_t i = 0; i < phi.operand_count; ++i) {
      const Operand& operand = phi.operand(i);
      if (operand.is_undefined()) continue;
      if (!operand.is_value() || operand.reg() != phi.definition(0).reg()) {
        report(block, phi.definition(0), "does not share its register with an operand of its phi");
      }
      const Contents& at_edge = exits_[program_[block].edges(flow).predecessors[i].index];
      if (!at_edge.empty()) check_read(block, phi, operand, at_edge);
    }
  }

  void check_read(BlockId block, const Instruction<Isa>& reader, const Operand& operand, const Contents& contents) {
    if (!operand.is_value()) return;
    const Cells cells = cells_of(reader, operand);
    for (unsigned i = 0; i < cells.held; ++i) {
      if (contents[cells.first + i] != word_of(operand, i)) {
        return report(block, operand, "is read from a register that may not hold it");
      }
    }
  }

  void check_constraints(BlockId block, const Instruction<Isa>& instruction) {
    const auto overlap = [&](const Operand& definition, const Operand& other) {
      if (!definition.has_register() || !other.has_register()) return false;
      const Cells a = cells_of(instruction, definition);
      const Cells b = cells_of(instruction, other);
      return a.first < b.first + b.held && b.first < a.first + a.written;
    };
    const Constraints constraints = model_.constraints(instruction);
    const Operand* const tied = constraints.tied_operand ? &instruction.operand(*constraints.tied_operand) : nullptr;
    if (tied != nullptr && tied->is_value() && tied->reg() != instruction.definition(0).reg()) {
      report(block, *tied, "is not in the register of the definition that it is tied to");
    }
    const Operand* const reused =
        constraints.reused_operand ? &instruction.operand(*constraints.reused_operand) : nullptr;
    for (const Operand& definition : instruction.definitions()) {
      for (const Operand& other : constraints.early_clobber ? instruction.slots() : instruction.definitions()) {
        const bool is_reused = &other == reused && other.reg() == definition.reg();
        const bool is_exempt = &other == &definition || &other == tied || is_reused || !definition.is_value();
        if (!is_exempt && overlap(definition, other)) report(block, definition, "overlaps another slot");
      }
    }
  }

  void report(BlockId block, const Operand& slot, const char* problem) {
    errors_.push_back({ErrorCode::internal, "in block " + std::to_string(block.index) + ", %" +
                                                std::to_string(slot.id().index) + " " + problem});
  }

  M model_;
  const Program<Isa>& program_;
  unsigned cell_bytes_;
  std::vector<Contents> exits_;
  Errors errors_;
};

}  // namespace gpuir::machine::detail
