// One walk from the last block to the first, so that what follows a block is final when it is visited. A block that
// only passes control on is dropped, and each other one gets the fewest branches that reach its successors.
#include <optional>
#include <utility>
#include <vector>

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

class BranchSimplifier {
 public:
  explicit BranchSimplifier(Program& program) : program_(program), forwards_(program.blocks.size()) {}

  void run() {
    BlockId next_kept;
    for (auto index = static_cast<std::uint32_t>(program_.blocks.size()); index-- > 0;) {
      if (simplify({index}, next_kept)) next_kept = {index};
    }
    compact();
    detail::add_linear_edges(program_);
  }

 private:
  BlockId resolve(BlockId block) {
    BlockId end = block;
    while (forwards_[end.index]) end = forwards_[end.index];
    while (block != end) block = std::exchange(forwards_[block.index], end);
    return end;
  }

  /// Whether the block stays.
  bool simplify(BlockId block, BlockId next_kept) {
    auto& instructions = program_[block].instructions;
    BlockId onward{block.index + 1};
    if (!instructions.empty() && instructions.back()->opcode == s_branch && label_of(*instructions.back()) != nullptr) {
      onward = label_of(*instructions.back())->block();
      instructions.pop_back();
    } else if (!detail::falls_through(program_[block]) || onward.index == program_.blocks.size()) {
      return true;
    }
    onward = resolve(onward);

    if (!instructions.empty() && label_of(*instructions.back()) != nullptr) {
      Instruction& branch = *instructions.back();
      const std::optional<Opcode> inverse = opposite(branch.opcode);
      const BlockId taken = resolve(label_of(branch)->block());
      if (inverse && taken == onward) {
        instructions.pop_back();
      } else if (inverse && taken == next_kept) {
        branch.opcode = *inverse;
        *label_of(branch) = Operand::label(std::exchange(onward, taken));
      }
    }
    if (instructions.empty() && onward != block && block.index != 0) {
      forwards_[block.index] = onward;
      return false;
    }
    if (onward != next_kept) instructions.push_back(detail::Model::make_jump(program_, onward));
    return true;
  }

  void for_each_label(auto&& visit) {
    for (Block& block : program_.blocks) {
      for (Instruction* const instruction : block.instructions) {
        if (Operand* const label = label_of(*instruction)) visit(*label);
      }
    }
  }

  // A block that nothing branches to joins the one before it, unless that one ends in a branch.
  void compact() {
    std::vector<bool> is_target(program_.blocks.size());
    for_each_label([&](Operand& label) {
      label = Operand::label(resolve(label.block()));
      is_target[label.block().index] = true;
    });

    std::vector<Block> kept;
    std::vector<BlockId> renumbered(program_.blocks.size());
    for (std::size_t i = 0; i < program_.blocks.size(); ++i) {
      if (forwards_[i]) continue;
      auto& instructions = program_.blocks[i].instructions;
      auto* const previous = kept.empty() ? nullptr : &kept.back().instructions;
      if (previous != nullptr && !is_target[i] && (previous->empty() || !detail::Model::is_branch(*previous->back()))) {
        previous->insert(previous->end(), instructions.begin(), instructions.end());
      } else {
        renumbered[i] = {static_cast<std::uint32_t>(kept.size())};
        kept.emplace_back().instructions = std::move(instructions);
      }
    }
    program_.blocks = std::move(kept);
    for_each_label([&](Operand& label) { label = Operand::label(renumbered[label.block().index]); });
  }

  Program& program_;
  std::vector<BlockId> forwards_;  ///< Where control goes from a block that was dropped.
};

}  // namespace

void simplify_branches(Program& program) { BranchSimplifier{program}.run(); }

}  // namespace gpuir::amd
