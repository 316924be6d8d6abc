// A branch reaches 32,767 words either way. So the code is cut into segments of well under half that, with an island
// of unconditional branches between each two, and a far branch hops from island to island. Unlike a computed jump,
// that needs no register and leaves the flow plain to see in the code.
#include <cstdint>
#include <map>
#include <vector>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/passes/amd/lower/linear_edges.hpp"
#include "gpuir/passes/amd/passes.hpp"

namespace gpuir::amd {
namespace {

using detail::label_of;

constexpr std::uint32_t segment_words = 10000;

class Relaxation {
 public:
  explicit Relaxation(Program& program) : program_(program) {}

  void run() {
    cut();
    for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
      for (const BlockId block : segments_[segment].blocks) {
        for (Instruction* const instruction : program_[block].instructions) {
          if (Operand* const label = label_of(*instruction)) *label = Operand::label(route(segment, label->block()));
        }
      }
    }
    lay_out();
    detail::add_linear_edges(program_);
  }

 private:
  struct Segment {
    std::vector<BlockId> blocks;
    /// The island after the segment: for each far target, the block that passes a branch on.
    std::map<BlockId, BlockId> hops;
  };

  // Long blocks are split, but never among their closing branches, nor within a clause.
  void cut() {
    segments_.emplace_back();
    std::uint32_t words = 0;
    const auto original_count = static_cast<std::uint32_t>(program_.blocks.size());
    for (BlockId block{0}; block.index < original_count; ++block.index) {
      segment_of_.push_back(segments_.size() - 1);
      BlockId part = segments_.back().blocks.emplace_back(block);
      bool follows_branch = false;
      std::uint32_t clause_members = 0;
      for (Instruction* const instruction : std::exchange(program_[block].instructions, {})) {
        if (words >= segment_words && !follows_branch && clause_members == 0) {
          words = 0;
          part = segments_.emplace_back().blocks.emplace_back(program_.add_block());
        }
        program_[part].instructions.push_back(instruction);
        words += object::encode(*instruction, program_.target()).size;
        follows_branch = detail::Model::is_branch(*instruction);
        if (clause_members != 0) --clause_members;
        if (instruction->opcode == Opcode::s_clause) clause_members = (instruction->operand(0).bits() & 63U) + 1;
      }
    }
  }

  /// What a branch in segment `from` aims at to reach `target`.
  BlockId route(std::size_t from, BlockId target) {
    const std::size_t to = segment_of_[target.index];
    if (from <= to + 1 && to <= from + 1) return target;
    BlockId next = target;
    const auto hop_at = [&](std::size_t island) {
      const auto [entry, is_new] = segments_[island].hops.try_emplace(target);
      if (is_new) {
        entry->second = program_.add_block();
        program_[entry->second].instructions.push_back(detail::Model::make_jump(program_, next));
      }
      next = entry->second;
    };
    for (std::size_t island = to - 1; to > from && island-- > from;) hop_at(island);
    for (std::size_t island = to + 1; island < from; ++island) hop_at(island);
    return next;
  }

  void lay_out() {
    std::vector<BlockId> order;
    for (std::size_t i = 0; i < segments_.size(); ++i) {
      order.insert(order.end(), segments_[i].blocks.begin(), segments_[i].blocks.end());
      if (segments_[i].hops.empty()) continue;
      Instruction* const over = detail::Model::make_jump(program_, segments_[i + 1].blocks[0]);
      program_[order.back()].instructions.push_back(over);
      for (const auto& [target, hop] : segments_[i].hops) order.push_back(hop);
    }

    std::vector<BlockId> renumbered(order.size());
    for (std::uint32_t i = 0; i < order.size(); ++i) renumbered[order[i].index] = {i};
    std::vector<Block> blocks;
    for (const BlockId block : order) {
      for (Instruction* const instruction : program_[block].instructions) {
        if (Operand* const label = label_of(*instruction)) *label = Operand::label(renumbered[label->block().index]);
      }
      blocks.emplace_back().instructions = std::move(program_[block].instructions);
    }
    program_.blocks = std::move(blocks);
  }

  Program& program_;
  std::vector<Segment> segments_;
  std::vector<std::size_t> segment_of_;  ///< Where each original block starts.
};

}  // namespace

void relax_branches(Program& program) { Relaxation{program}.run(); }

}  // namespace gpuir::amd
