// Moving data between the lanes of a wave.
#pragma once

#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {

/// Code that runs in every lane, active or not, on values that no inactive lane's own data shares a register with.
class WholeWave {
 public:
  explicit WholeWave(Emitter& out) : out_(out) { out.pseudo(Opcode::p_whole_wave_begin, 0, 0); }

  /// Everything from outside that is not scalar must come in through this, before all lanes are enabled.
  Operand bring_in(const Operand& source) { return out_.copy(source, file::vector); }

  /// Gives the lanes that were active.
  Operand enable_all_lanes() {
    active_ = result(out_.on_masks(mask::widen_exec, {out_.all_lanes()}));
    return active_;
  }

  void leave() {
    out_.set_exec(mask::move, {active_});
    out_.pseudo(Opcode::p_whole_wave_end, 0, 0);
  }

 private:
  Emitter& out_;
  Operand active_;
};

/// Within each 32 lanes, a lane reads from `((its index & keep) | set) ^ flip`.
struct LanePattern {
  unsigned keep = 31;
  unsigned set = 0;
  unsigned flip = 0;
};

Operand swizzle_lanes(Emitter& out, const Operand& source, const LanePattern& pattern);
Operand move_by_dpp(Emitter& out, const Operand& source, std::uint32_t control);
Operand lane_index(Selection& s, const Operand& addend = Operand::constant(0));
Operand read_lane(Emitter& out, const Operand& source, unsigned lane);

/// `reduce`, `scan_inclusive` or `scan_exclusive`.
void select_reduction(Selection& s, ssa::Value value);

}  // namespace gpuir::amd::detail
