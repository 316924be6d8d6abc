// Small things that many passes do with Adreno instructions and blocks.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/ir3/program.hpp"

namespace gpuir::ir3::detail {

using Operands = std::initializer_list<Operand>;

/// The largest offset of an access to global, local or private memory.
inline constexpr std::uint32_t largest_byte_offset = 4095;

/// How `p_scan` joins two values, by its third operand.
inline constexpr std::array scan_opcodes{Opcode::add_u, Opcode::min_u, Opcode::min_s, Opcode::max_u,
                                         Opcode::max_s, Opcode::and_b, Opcode::or_b,  Opcode::xor_b,
                                         Opcode::add_f, Opcode::min_f, Opcode::max_f, Opcode::mul_f};
/// The fibers that `brcst.active` and `getlast` reach across.
inline constexpr unsigned scan_group = 8;

inline Status check_size(std::uint32_t bytes, std::uint32_t most, const char* what) {
  if (bytes <= most) return {};
  return Error{ErrorCode::limit, "the shader needs " + std::to_string(bytes) + " bytes of " + what +
                                     ", and an Adreno has " + std::to_string(most)};
}

inline Instruction* make(gpuir::Program<Isa>& program, Opcode opcode, Operands definitions, Operands operands,
                         std::uint32_t origin) {
  Instruction* const instruction = program.make(opcode, definitions.size(), operands.size());
  std::ranges::copy(definitions, instruction->definitions().begin());
  std::ranges::copy(operands, instruction->operands().begin());
  instruction->origin = origin;
  if (opcode == Opcode::mov || opcode == Opcode::swz) {
    instruction->fields.type = is_half(instruction->definition(0)) ? Type::u16 : Type::u32;
    instruction->fields.source_type = is_half(instruction->operand(0)) ? Type::u16 : Type::u32;
  }
  return instruction;
}

/// Sets a predicate where a boolean is 1.
inline Instruction* make_test(Program& program, Operand predicate, Operand boolean, std::uint32_t origin) {
  Instruction* const test = make(program, Opcode::cmps_s, {predicate}, {boolean, immediate(0)}, origin);
  test->fields.condition = Condition::ne;
  return test;
}

constexpr Operand negated(Operand operand, bool negates = true) {
  return operand.with_modifiers(operand.modifiers() ^ (negates ? modifier::neg : 0));
}

/// Whether it only computes one value from values, immediates and consts, the same in any fiber and at any place.
constexpr bool is_pure_arithmetic(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (row.category < Category::move || row.category > Category::special || instruction.definition_count != 1 ||
      row.has(flag::cross_lane | flag::varying) || instruction.fields.repeat != 0) {
    return false;
  }
  return std::ranges::none_of(instruction.slots(),
                              [](const Operand& slot) { return slot.has_register() || is_relative(slot); });
}

/// What a `mov` copies unchanged into a value, or null. A move into a shared register picks one fiber, and is no copy.
constexpr const Operand* copied_by(const Instruction* instruction) {
  if (instruction == nullptr || instruction->opcode != Opcode::mov || !is_pure_arithmetic(*instruction) ||
      instruction->fields.type != instruction->fields.source_type || bytes_of(instruction->fields.type) == 1) {
    return nullptr;
  }
  const Operand& source = instruction->operand(0);
  return is_general(instruction->definition(0)) || !is_general(source) ? &source : nullptr;
}

/// The instruction that defines each value of a program in SSA form, and how often the value is read.
class Definitions {
 public:
  explicit Definitions(const Program& program) : entries_(program.value_count()), loop_ends_(program.blocks.size()) {
    find_loop_ends(program);
    for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
      for (Instruction* const instruction : program[block].instructions) {
        for (const Operand& result : instruction->definitions()) {
          if (!result.is_value()) continue;
          entries_[result.id().index].instruction = instruction;
          entries_[result.id().index].block = block;
        }
        for (const Operand& operand : instruction->operands()) add_use(operand);
      }
    }
  }

  /// Null for anything but a value that the program had at the start.
  Instruction* of(const Operand& slot) const {
    return is_known(slot) ? entries_[slot.id().index].instruction : nullptr;
  }
  /// The same, if it is in `block`,
  Instruction* in_block(const Operand& slot, BlockId block) const {
    return is_known(slot) && entries_[slot.id().index].block == block ? of(slot) : nullptr;
  }
  /// and if it also has no other reader.
  Instruction* only_for(const Operand& slot, BlockId block) const {
    return is_known(slot) && entries_[slot.id().index].uses == 1 ? in_block(slot, block) : nullptr;
  }
  /// What a reader in `block` may take in place of a value that is a copy, or null. A shared register does not count
  /// after the loop of the copy: the wave may have gone round again while the fiber was parked.
  const Operand* copy_source(const Operand& slot, BlockId block) const {
    const Operand* const source = copied_by(of(slot));
    if (source == nullptr || !is_shared(*source)) return source;
    return block.index <= loop_ends_[entries_[slot.id().index].block.index] ? source : nullptr;
  }
  void add_use(const Operand& slot, int count = 1) {
    if (is_known(slot)) entries_[slot.id().index].uses += count;
  }

 private:
  struct Entry {
    Instruction* instruction = nullptr;
    BlockId block;
    int uses = 0;
  };

  bool is_known(const Operand& slot) const { return slot.is_value() && slot.id().index < entries_.size(); }

  void find_loop_ends(const Program& program) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> open{{0, UINT32_MAX}};  // first and last blocks
    for (auto block = static_cast<std::uint32_t>(program.blocks.size()); block-- > 0;) {
      while (open.back().first > block) open.pop_back();
      for (const BlockId successor : program.blocks[block].linear.successors) {
        if (successor.index <= block) open.emplace_back(successor.index, block);
      }
      loop_ends_[block] = open.back().second;
    }
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> loop_ends_;  ///< By block: the last block of the innermost loop around it.
};

constexpr bool is_terminator(const Instruction& instruction) {
  return info(instruction.opcode).has(flag::branch | flag::ends_program);
}

constexpr bool stops_flow(const Instruction& instruction) {
  return is_terminator(instruction) && !info(instruction.opcode).has(flag::conditional);
}

inline bool falls_through(const Block& block) {
  return block.instructions.empty() || !stops_flow(*block.instructions.back());
}

void for_each_label(Block& block, auto&& visit) {
  for (auto next = block.instructions.rbegin(); next != block.instructions.rend() && is_terminator(**next); ++next) {
    if ((*next)->operand_count != 0 && (*next)->operands().back().is_label()) visit((*next)->operands().back());
  }
}

inline void connect(Program& program, BlockId from, BlockId to) {
  program.add_edge(Flow::logical, from, to);
  program.add_edge(Flow::linear, from, to);
}

/// Makes the edges of one graph anew, from the branches. It must have no phis.
inline void link_blocks(Program& program, Flow flow) {
  for (Block& block : program.blocks) block.edges(flow) = {};
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    const auto link = [&](BlockId to) {
      const BlockList& known = program[block].edges(flow).successors;
      if (known.find(to) == known.size()) program.add_edge(flow, block, to);
    };
    if (falls_through(program[block]) && block.index + 1 < program.blocks.size()) link({block.index + 1});
    for_each_label(program[block], [&](const Operand& label) { link(label.block()); });
  }
}

/// The first block after the preamble, if there is one; else the first of all.
inline BlockId main_entry(const Program& program) {
  const std::vector<Instruction*>& first = program.blocks[0].instructions;
  const bool has_preamble = !first.empty() && first.back()->opcode == Opcode::shps;
  return has_preamble && first.back()->operand(0).is_label() ? first.back()->operand(0).block() : BlockId{0};
}

}  // namespace gpuir::ir3::detail
