// One walk from the last block to the first, so that what follows a block is final when it is visited. A block that
// only passes control on is dropped, and each other one gets the fewest branches that reach its successors. A
// second walk joins blocks, and drops those that are no longer reached.
#include <optional>
#include <utility>
#include <vector>

#include "gpuir/passes/amd/late/instructions.hpp"
#include "gpuir/passes/amd/late/skips.hpp"
#include "gpuir/passes/amd/lower/linear_edges.hpp"
#include "gpuir/passes/amd/passes.hpp"

namespace gpuir::amd {
namespace {

using enum Opcode;
using detail::label_of;

std::optional<Opcode> opposite(Opcode branch) {
  for (const auto& [a, b] : {std::pair{s_cbranch_scc0, s_cbranch_scc1}, std::pair{s_cbranch_vccz, s_cbranch_vccnz},
                             std::pair{s_cbranch_execz, s_cbranch_execnz}}) {
    if (branch == a || branch == b) return branch == a ? b : a;
  }
  return std::nullopt;
}

bool only_ends(const Block& block) {
  return block.instructions.size() == 1 && block.instructions[0]->opcode == s_endpgm;
}

class BranchSimplifier {
 public:
  explicit BranchSimplifier(Program& program) : program_(program), notes_(program.blocks.size()) {}

  void run() {
    BlockId next_kept;
    for (auto index = static_cast<std::uint32_t>(program_.blocks.size()); index-- > 0;) {
      notes_[index].next_kept = next_kept;
      if (simplify({index}, next_kept)) next_kept = {index};
    }
    compact();
    detail::add_linear_edges(program_);
  }

 private:
  struct Note {
    BlockId forward;    ///< Where control goes from a block that was dropped.
    BlockId next_kept;  ///< The block after it in the final code.
    BlockId onward;     ///< Where it goes if no conditional branch is taken; none if the flow ends.
    BlockId renumbered;
    std::uint32_t references = 0;
  };

  BlockId resolve(BlockId block) {
    BlockId end = block;
    while (notes_[end.index].forward) end = notes_[end.index].forward;
    while (block != end) block = std::exchange(notes_[block.index].forward, end);
    return end;
  }

  /// Whether the block stays.
  bool simplify(BlockId block, BlockId next_kept) {
    auto& instructions = program_[block].instructions;
    BlockId onward{block.index + 1};
    if (!instructions.empty() && instructions.back()->opcode == s_branch && label_of(*instructions.back()) != nullptr) {
      onward = label_of(*instructions.back())->block();
      instructions.pop_back();
    } else if (end_ && block.index != 0 && only_ends(program_[block])) {
      onward = end_;
      instructions.clear();
    } else if (!detail::falls_through(program_[block]) || onward.index == program_.blocks.size()) {
      if (only_ends(program_[block])) end_ = block;
      return true;
    }
    onward = resolve(onward);

    if (!instructions.empty() && label_of(*instructions.back()) != nullptr && opposite(instructions.back()->opcode)) {
      simplify_condition(block, onward, next_kept);
    }
    if (instructions.empty() && onward != block && block.index != 0) {
      notes_[block.index].forward = onward;
      return false;
    }
    notes_[block.index].onward = onward;
    if (onward == next_kept) return true;
    instructions.push_back(onward == end_ ? program_.clone(*program_[end_].instructions[0])
                                          : detail::Model::make_jump(program_, onward));
    return true;
  }

  void simplify_condition(BlockId block, BlockId& onward, BlockId next_kept) {
    auto& instructions = program_[block].instructions;
    Instruction& branch = *instructions.back();
    BlockId taken = resolve(label_of(branch)->block());
    if (taken == onward || (onward == next_kept && skips_little(branch, onward, taken))) return instructions.pop_back();

    const BlockId first_target = taken;
    if (const auto& there = program_[taken].instructions;
        block < taken && !there.empty() && there[0]->opcode == branch.opcode && label_of(*there[0]) != nullptr) {
      taken = resolve(label_of(*there[0])->block());
    }
    if (taken == next_kept) {
      branch.opcode = *opposite(branch.opcode);
      std::swap(onward, taken);
    }
    if (taken != first_target) branch.promises = 0;
    *label_of(branch) = Operand::label(taken);
  }

  /// Whether the wave may as well run the code from `first` on with no lanes, as go to `taken`.
  bool skips_little(const Instruction& branch, BlockId first, BlockId taken) {
    if (branch.opcode != s_cbranch_execz || (branch.promises & promise::skippable) == 0 || taken < first) return false;
    // The copies on the edge of the branch only make up for what the region would have done.
    const BlockId join = notes_[taken.index].onward;
    detail::late::IdleRegion region{branch, program_.wave()};
    for (BlockId block = first; block != taken; block = notes_[block.index].onward) {
      if (block == join && detail::late::only_copies(program_[taken])) break;
      for (const Instruction* const instruction : program_[block].instructions) {
        if (instruction->opcode != s_branch && !region.add(*instruction)) return false;
      }
      if (const BlockId next = notes_[block.index].onward; !next || next <= block) return false;
    }
    return true;
  }

  static void for_each_label(Block& block, auto&& visit) {
    for (std::size_t i = block.instructions.size(); i-- > 0;) {
      Instruction& last = *block.instructions[i];
      if (!detail::Model::is_branch(last)) break;
      if (Operand* const label = label_of(last)) visit(*label);
    }
  }

  // A block that nothing branches to joins the one before it, or goes if the flow ends there.
  void compact() {
    for (Block& block : program_.blocks) {
      for_each_label(block, [&](Operand& label) {
        label = Operand::label(resolve(label.block()));
        ++notes_[label.block().index].references;
      });
    }

    std::vector<Block> kept;
    kept.reserve(program_.blocks.size());
    for (BlockId id{0}; id.index < program_.blocks.size(); ++id.index) {
      Note& note = notes_[id.index];
      if (note.forward) continue;
      Block& block = program_[id];
      if (!kept.empty()) drop_jump(kept.back(), id);
      if (kept.empty() || note.references != 0 || is_conditional(kept.back())) {
        note.renumbered = {static_cast<std::uint32_t>(kept.size())};
        kept.emplace_back().instructions = std::move(block.instructions);
      } else if (auto& previous = kept.back().instructions; detail::falls_through(kept.back())) {
        previous.insert(previous.end(), block.instructions.begin(), block.instructions.end());
      } else {
        for_each_label(block, [&](const Operand& label) { --notes_[label.block().index].references; });
      }
    }
    program_.blocks = std::move(kept);
    for (Block& block : program_.blocks) {
      for_each_label(block, [&](Operand& label) { label = Operand::label(notes_[label.block().index].renumbered); });
    }
  }

  static bool is_conditional(const Block& block) {
    return !block.instructions.empty() && info(block.instructions.back()->opcode).has(flag::conditional);
  }

  void drop_jump(Block& block, BlockId next) {
    if (block.instructions.empty()) return;
    const Instruction& last = *block.instructions.back();
    if (last.opcode != s_branch || last.operand(0) != Operand::label(next)) return;
    block.instructions.pop_back();
    --notes_[next.index].references;
  }

  Program& program_;
  std::vector<Note> notes_;
  BlockId end_;  ///< The last block that only ends the program.
};

}  // namespace

void simplify_branches(Program& program) {
  if (!detail::late::is_hand_placed(program)) BranchSimplifier{program}.run();
}

}  // namespace gpuir::amd
