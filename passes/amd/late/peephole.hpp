#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "gpuir/amd/program.hpp"
#include "gpuir/passes/amd/late/scalar_access.hpp"

namespace gpuir::amd::detail::late {

/// A place in a block, which is walked backwards: what follows it is final. A rewrite may change the instruction here
/// and those before it, but must not make anything live at the start of the block.
struct Peephole {
  /// How far a rewrite looks for another instruction, which keeps the pass linear.
  static constexpr std::size_t reach = 32;

  Program& program;
  std::span<Instruction*> instructions;  ///< Null where one was removed.
  std::span<ScalarAccess> accesses;      ///< Of each of those.
  Scalars live_out = 0;
  std::size_t at = 0;
  Scalars live = 0;  ///< After the instruction here.

  Instruction& here() const { return *instructions[at]; }
  bool is_dead(Scalars registers) const { return (live & registers) == 0; }

  /// The last instruction before this one that writes any of `registers`.
  std::optional<std::size_t> last_writer(Scalars registers) const {
    for (std::size_t back = 1; back <= at && back <= reach; ++back) {
      if ((accesses[at - back].writes & registers) != 0) return at - back;
    }
    return std::nullopt;
  }

  /// Of all instructions after `first` and before `last`.
  ScalarAccess between(std::size_t first, std::size_t last) const {
    ScalarAccess sum;
    for (std::size_t i = first + 1; i < last; ++i)
      sum = {sum.reads | accesses[i].reads, sum.writes | accesses[i].writes};
    return sum;
  }

  void remove(std::size_t index) const {
    instructions[index] = nullptr;
    accesses[index] = {};
  }

  void replace(std::size_t index, Instruction* instruction) const;
  /// The slots are the definitions, then the operands.
  void replace(std::size_t index, Opcode opcode, std::initializer_list<Operand> slots) const;
};

// Conditions, in conditions.cpp.
void reuse_scc(Peephole& p);
void reuse_borrow(Peephole& p);
void test_mask_directly(Peephole& p);

// Masks, in exec_masks.cpp.
void fuse_inverted_narrowing(Peephole& p);
void reuse_saved_lanes(Peephole& p);
void narrow_without_saving(Peephole& p);
void narrow_by_compare(Peephole& p);

// In dpp.cpp.
void fold_dpp_move(Peephole& p);

// In shrink.cpp.
void shrink_scalar(Peephole& p);
void shrink_accumulation(Instruction& instruction, const Program& program);

}  // namespace gpuir::amd::detail::late
