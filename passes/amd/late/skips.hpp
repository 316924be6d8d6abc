#pragma once

#include "gpuir/amd/program.hpp"
#include "gpuir/passes/amd/late/scalar_access.hpp"

namespace gpuir::amd::detail::late {

/// The code under a skippable `s_cbranch_execz`, as it would run with no lanes if the branch were not there.
class IdleRegion {
 public:
  IdleRegion(const Instruction& branch, WaveSize wave);

  /// Takes in the next instruction. False if that would do harm, or make the region cost more than the branch.
  bool add(const Instruction& instruction);

 private:
  bool is_zero(Operand operand) const;
  bool gives_zero(const Instruction& instruction) const;

  int budget_;
  Scalars exec_;
  Scalars zeros_;  ///< The registers that hold 0 for lack of lanes.
};

/// Whether a block does no more than the copies that register allocation puts on an edge.
bool only_copies(const Block& block);

}  // namespace gpuir::amd::detail::late
