#pragma once

#include <cstdint>
#include <span>

#include "gpuir/passes/machine/groups.hpp"
#include "gpuir/passes/machine/model.hpp"

namespace gpuir::machine::detail {

/// Numbers each block once for each graph.
inline std::uint32_t block_key(BlockId block, Flow flow) { return block.index * 2 + static_cast<std::uint32_t>(flow); }

/// An edge, seen from the block that it leaves.
struct Exit {
  BlockId successor;
  std::uint32_t position = 0;  ///< Among the successor's predecessors, and so among the operands of its phis.
};

class Exits {
 public:
  template <class Isa>
  explicit Exits(const Program<Isa>& program) {
    Groups<Exit>::Entries entries;
    entries.reserve(program.blocks.size() * 3);
    for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
      for (const Flow flow : both_flows) {
        std::uint32_t position = 0;
        for (const BlockId predecessor : program[block].edges(flow).predecessors) {
          entries.push_back({block_key(predecessor, flow), {block, position++}});
        }
      }
    }
    exits_ = {program.blocks.size() * 2, entries};
  }

  std::span<const Exit> of(BlockId block, Flow flow) const { return exits_[block_key(block, flow)]; }

 private:
  Groups<Exit> exits_;
};

}  // namespace gpuir::machine::detail
