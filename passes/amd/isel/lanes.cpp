#include "gpuir/passes/amd/isel/lanes.hpp"

#include "gpuir/amd/controls/dpp.hpp"
#include "gpuir/amd/controls/swizzle.hpp"

namespace gpuir::amd::detail {

Operand move_by_dpp(Emitter& out, const Operand& source, std::uint32_t control) {
  Instruction& move = out.emit(Opcode::v_mov_b32, {source});
  move.form = Form::dpp16;
  move.fields.valu.dpp = {.control = control, .bound_ctrl = true};
  return result(move);
}

Operand swizzle_lanes(Emitter& out, const Operand& source, const LanePattern& pattern) {
  const auto [keep, set, flip] = pattern;
  if (out.target().has(Feature::dpp16) && keep >= 28 && (set | flip) < 4) {
    const auto from = [&](unsigned lane) { return ((lane & keep) | set) ^ flip; };
    return move_by_dpp(out, source, dpp::quad_perm(from(0), from(1), from(2), from(3)));
  }
  if (out.target().has(Feature::dpp_row_share) && keep == 31 && set == 0 && flip < 16) {
    return move_by_dpp(out, source, dpp::row_xmask(flip));
  }
  Instruction& instruction = out.emit(Opcode::ds_swizzle_b32, {source});
  instruction.fields.ds.offset = swizzle::bitmask(keep, set, flip);
  return result(instruction);
}

Operand lane_index(Selection& s, const Operand& addend) {
  const Operand all = Operand::constant(UINT32_MAX);
  const Operand low = result(s.valu(Opcode::v_mbcnt_lo_u32_b32, {all, addend}));
  return s.program.wave() == wave32 ? low : result(s.valu(Opcode::v_mbcnt_hi_u32_b32, {all, low}));
}

Operand read_lane(Emitter& out, const Operand& source, unsigned lane) {
  return result(out.valu(Opcode::v_readlane_b32, {source, Operand::constant(lane)}));
}

}  // namespace gpuir::amd::detail
