// Control flow within one operation. Each region starts at its constructor, and must be closed.
#pragma once

#include <span>
#include <vector>

#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {

/// Code that the wave may skip.
class Detour {
 public:
  /// It runs in those active lanes that are in the mask `lanes`.
  static Detour in_lanes(Selection& s, const Operand& lanes);
  /// It runs unless `flag`, which an instruction has just left in `scc`.
  static Detour unless(Selection& s, const Operand& flag);

  /// Each of `results` is replaced by a value that is `otherwise` where the code did not run. Those must have been in
  /// VGPRs before, or be constants.
  void close(std::span<Operand> results = {}, std::span<const Operand> otherwise = {});

 private:
  Detour(Selection& s, Instruction& branch, const Operand& entry_lanes);

  Selection& s_;
  Instruction& branch_;
  Operand entry_lanes_;
  BlockId header_;
  std::uint32_t arm_end_;
};

/// A loop with a trip for each value that the active lanes have of some keys. All lanes stay active in it.
class Waterfall {
 public:
  /// Replaces each key that is in a VGPR by this trip's value of it.
  Waterfall(Selection& s, std::span<Operand> keys, std::size_t result_words);

  /// The lanes that this trip is for.
  Operand lanes() const { return lanes_; }
  /// The results so far.
  std::span<const Operand> carried() const { return carried_; }

  /// `results` must be `carried()` outside `lanes()`.
  void close(std::span<const Operand> results);

 private:
  Selection& s_;
  std::uint32_t arm_end_;
  BlockId header_;
  std::vector<Instruction*> phis_;  ///< The first has the lanes that are still to do.
  Words carried_;
  Operand lanes_;
};

}  // namespace gpuir::amd::detail
