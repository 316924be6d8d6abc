// Branches of lowered code. A block that goes is only emptied, so that control falls through it, until `compact`.
#include <optional>

#include "gpuir/passes/ir3/code.hpp"
#include "gpuir/passes/ir3/passes.hpp"

namespace gpuir::ir3::detail {
namespace {

/// The branch that is taken exactly where `opcode` is not, once its predicates are inverted.
std::optional<Opcode> opposite_branch(Opcode opcode) {
  switch (opcode) {
    case Opcode::br: return Opcode::br;
    case Opcode::braa: return Opcode::brao;
    case Opcode::brao: return Opcode::braa;
    case Opcode::bany: return Opcode::ball;
    case Opcode::ball: return Opcode::bany;
    default: return std::nullopt;
  }
}

// Two errata, which Mesa's freedreno_dev_info.h calls prede_nop_quirk and predtf_nop_quirk. The first came with the
// scalar ALU, in a650, and the second with the subgroup instructions, in a660.
unsigned nops_after_predication(const Target& target) { return target.has(Feature::scalar_alu) ? 6 : 0; }
unsigned nops_between_arms(const Target& target) { return target.has(Feature::subgroups) ? 4 : 0; }

class Layout {
 public:
  explicit Layout(Program& program) : program_(program), references_(program.blocks.size()) {}

  // A backward jump is where the fibers of a loop meet again, so no branch may pass it by.
  void thread_jumps() {
    std::vector<std::uint32_t> onward(size());
    for (std::uint32_t block = size(); block-- > 0;) {
      for_each_label(program_.blocks[block], [&](Operand& label) {
        if (label.block().index > block) label = Operand::label({onward[label.block().index]});
      });
      const Instruction* const jump = lone_jump(block);
      const bool is_empty = code(block).empty() && block + 1 < size();
      onward[block] = is_empty ? onward[block + 1] : jump != nullptr ? std::max(block, target(*jump)) : block;
    }
  }

  void count_references() {
    for (Block& block : program_.blocks) {
      for_each_label(block, [&](const Operand& label) { ++references_[label.block().index]; });
    }
  }

  void remove_needless_branches() {
    bool is_fallen_into = true;
    for (std::uint32_t block = 0; block < size(); ++block) {
      const bool is_reached = is_fallen_into || references_[block] != 0;
      if (!is_reached && lone_jump(block) != nullptr) pop_branch(block);
      is_fallen_into = is_reached && falls_through(program_.blocks[block]);
    }
    // Backwards, since dropping one jump may empty the block that another jumps over.
    for (std::uint32_t block = size(); block-- > 0;) {
      while (drop_branch_to_next(block) || branch_instead_of_jump(block)) {
      }
    }
  }

  void predicate_ifs() {
    for (std::uint32_t block = 0; block + 2 < size(); ++block) {
      const Instruction* const branch = last_branch(block);
      if (branch == nullptr || branch->opcode != Opcode::br || (branch->promises & promise::uniform) != 0 ||
          branch->operand(0).reg() != reg::predicate(0) || target(*branch) != block + 2 ||
          references_[block + 1] != 0 || (code(block).size() > 1 && is_terminator(*code(block).end()[-2]))) {
        continue;
      }
      const Instruction* const jump = last_branch(block + 1);
      const bool has_else = jump != nullptr && jump->opcode == Opcode::jump && target(*jump) == block + 3 &&
                            references_[block + 2] == 1 && can_predicate(code(block + 2));
      if (!can_predicate(std::span{code(block + 1)}.first(code(block + 1).size() - (has_else ? 1 : 0)))) continue;
      pop_branch(block);
      if (has_else) pop_branch(block + 1);
      const Operand predicate = branch->operand(0).with_modifiers(0);
      const bool true_first = branch->operand(0).has(modifier::neg);
      code(block).push_back(
          make(program_, true_first ? Opcode::predt : Opcode::predf, {}, {predicate}, branch->origin));
      if (has_else) {
        code(block + 1).push_back(
            make(program_, true_first ? Opcode::predf : Opcode::predt, {}, {predicate}, branch->origin));
        pad(block + 1, nops_between_arms(program_.target()));
      }
      const std::uint32_t last = block + (has_else ? 2 : 1);
      code(last).push_back(make(program_, Opcode::prede, {}, {}, branch->origin));
      pad(last, nops_after_predication(program_.target()));
    }
  }

  /// Joins each block that only its neighbour leads to with that one, and drops the empty ones.
  void compact() {
    std::vector<std::uint32_t> renumbered(size());
    std::uint32_t last = 0;
    for (std::uint32_t block = 1; block < size(); ++block) {
      std::vector<Instruction*>& before = code(last);
      const bool joins = before.empty() ? last != 0 || references_[block] == 0
                                        : references_[block] == 0 && !is_terminator(*before.back());
      if (joins) {
        before.insert(before.end(), code(block).begin(), code(block).end());
      } else if (++last != block) {
        code(last) = std::move(code(block));
      }
      renumbered[block] = last;
    }
    program_.blocks.resize(last + 1);
    for (Block& block : program_.blocks) {
      for_each_label(block, [&](Operand& label) { label = Operand::label({renumbered[label.block().index]}); });
    }
    link_blocks(program_, Flow::logical);
    link_blocks(program_, Flow::linear);
  }

 private:
  std::uint32_t size() const { return static_cast<std::uint32_t>(program_.blocks.size()); }
  std::vector<Instruction*>& code(std::uint32_t block) { return program_.blocks[block].instructions; }
  static std::uint32_t target(const Instruction& branch) { return branch.operands().back().block().index; }

  Instruction* last_branch(std::uint32_t block) {
    return !code(block).empty() && info(code(block).back()->opcode).has(flag::branch) ? code(block).back() : nullptr;
  }
  const Instruction* lone_jump(std::uint32_t block) {
    return code(block).size() == 1 && code(block)[0]->opcode == Opcode::jump ? code(block)[0] : nullptr;
  }
  void pad(std::uint32_t block, unsigned slots) {
    if (slots == 0) return;
    code(block).push_back(make(program_, Opcode::nop, {}, {}, code(block).back()->origin));
    code(block).back()->fields.repeat = static_cast<std::uint8_t>(slots - 1);
  }
  void pop_branch(std::uint32_t block) {
    --references_[target(*code(block).back())];
    code(block).pop_back();
  }

  /// The first block after this one that has code or that something branches to.
  std::uint32_t next_in_use(std::uint32_t block) {
    ++block;
    while (block + 1 < size() && code(block).empty() && references_[block] == 0) ++block;
    return block;
  }

  /// Whether only empty blocks lie between the two.
  bool leads_to(std::uint32_t block, std::uint32_t later) {
    for (++block; block < later && code(block).empty();) ++block;
    return block == later;
  }

  bool drop_branch_to_next(std::uint32_t block) {
    const Instruction* const branch = last_branch(block);
    if (branch == nullptr || (branch->opcode != Opcode::jump && !opposite_branch(branch->opcode))) return false;
    if (!leads_to(block, target(*branch))) return false;
    pop_branch(block);
    return true;
  }

  // br p, over; jump there; over:  becomes  br !p, there
  bool branch_instead_of_jump(std::uint32_t block) {
    Instruction* const branch = last_branch(block);
    if (branch == nullptr || !opposite_branch(branch->opcode) || block + 1 >= size()) return false;
    const std::uint32_t next = next_in_use(block);
    const Instruction* const jump = lone_jump(next);
    if (jump == nullptr || references_[next] != 0 || !leads_to(next, target(*branch))) return false;
    --references_[target(*branch)];
    branch->opcode = *opposite_branch(branch->opcode);
    for (Operand& operand : branch->operands()) operand = operand.is_label() ? jump->operand(0) : negated(operand);
    code(next).clear();
    return true;
  }

  /// Every wave runs a predicated arm, so a long one is better skipped.
  static bool can_predicate(std::span<Instruction* const> arm) {
    constexpr std::size_t longest_arm = 24;
    return arm.size() <= longest_arm && std::ranges::all_of(arm, [](const Instruction* instruction) {
             const OpcodeInfo& row = info(instruction->opcode);
             return row.category != Category::flow && row.category != Category::barrier &&
                    !row.has(flag::cross_lane | flag::writes_consts) &&
                    std::ranges::none_of(instruction->definitions(), [](const Operand& result) {
                      return is_shared(result) || result.is_in(file::predicate);
                    });
           });
  }

  Program& program_;
  std::vector<std::uint32_t> references_;  // by block: the labels that name it
};

}  // namespace

void simplify_branches(Program& program) {
  Layout layout{program};
  layout.thread_jumps();
  layout.count_references();
  layout.remove_needless_branches();
  layout.compact();
}

void predicate_ifs(Program& program) {
  Layout layout{program};
  layout.count_references();
  layout.predicate_ifs();
  layout.compact();
}

}  // namespace gpuir::ir3::detail
