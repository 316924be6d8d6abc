// Operations across the lanes of a wave.
#include <optional>

#include "gpuir/amd/controls/messages.hpp"
#include "gpuir/passes/amd/isel/lanes.hpp"
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

void ballot(Selection& s, ssa::Value value) {
  const Operand lanes = result(s.on_masks(mask::both, {s.as_mask(s.function[value].args[0]), s.exec()}));
  if (s.program.wave() == wave64) return s.define(value, lanes);
  s.define(value, std::array{lanes, Operand::constant(0)});
}

Operand read_uniform_lane(Selection& s, const Operand& source, const Operand& lane) {
  if (is_scalar(source)) return source;
  if (lane.is_constant()) return read_lane(s, source, lane.bits() % lane_count(s.program.wave()));
  return result(s.valu(v_readlane_b32, {source, s.as_scalar(lane)}));
}

/// `distance`, if `lane` is each lane's own index with those bits flipped.
std::optional<unsigned> flipped_bits(const ssa::Function& function, ssa::Value lane) {
  const ssa::Instruction& instruction = function[lane];
  if (instruction.op != Op::xor_ || function[instruction.args[0]].op != Op::subgroup_lane) return std::nullopt;
  const std::optional<std::uint64_t> distance = function.constant(instruction.args[1]);
  return distance && *distance < 32 ? std::optional{static_cast<unsigned>(*distance)} : std::nullopt;
}

Operand permute(Selection& s, const Operand& source, const Operand& byte_address) {
  return result(s.emit(ds_bpermute_b32, {byte_address, source}));
}

// In wave64 on GFX10 and GFX11, `ds_bpermute_b32` stays within each half of the wave.
Operand permute_across_halves(Selection& s, const Operand& source, const Operand& lane) {
  const Operand crossing = binary(s, Op::and_, binary(s, Op::xor_, lane, lane_index(s)), Operand::constant(32));
  const Operand crosses = result(s.valu(v_cmp_ne_u32, {Operand::constant(0), crossing}));
  const Operand address = binary(s, Op::shl, lane, Operand::constant(2));
  WholeWave region{s};
  const Operand data = region.bring_in(source);
  const Operand asked = region.bring_in(address);
  const Operand active = region.enable_all_lanes();
  const Operand where = result(s.valu(v_cndmask_b32, {Operand::constant(0), asked, active}));
  const Operand near = permute(s, data, where);
  const Operand far = permute(s, result(s.valu(v_permlane64_b32, {data})), where);
  region.leave();
  return result(s.valu(v_cndmask_b32, {near, far, crosses}));
}

Operand ask_every_lane(Selection& s, const Operand& source, const Operand& lane) {
  Operand gathered = Operand::constant(0);
  for (unsigned i = 0; i < lane_count(s.program.wave()); ++i) {
    const Operand wants_it = result(s.valu(v_cmp_eq_u32, {Operand::constant(i), lane}));
    gathered = result(s.valu(v_cndmask_b32, {gathered, read_lane(s, source, i), wants_it}));
  }
  return gathered;
}

Operand shuffle(Selection& s, const ssa::Instruction& instruction) {
  const Operand source = s.word(instruction.args[0]);
  const Operand lane = s.word(instruction.args[1]);
  if (is_scalar(source) || !s.divergent[instruction.args[1]]) return read_uniform_lane(s, source, lane);
  if (const auto distance = flipped_bits(s.function, instruction.args[1]))
    return swizzle_lanes(s, source, {31, 0, *distance});
  const bool has_halves =
      s.program.wave() == wave64 && s.target().has(Feature::wave32) && s.target().generation < Generation::gfx12;
  if (has_halves && s.has(v_permlane64_b32)) return permute_across_halves(s, source, s.in_vgpr(lane));
  if (has_halves || !s.has(ds_bpermute_b32)) return ask_every_lane(s, source, lane);
  return permute(s, source, s.in_vgpr(binary(s, Op::shl, lane, Operand::constant(2))));
}

void clock(Selection& s, ssa::Value value) {
  if (s.has(s_sendmsg_rtn_b64)) {
    return s.define(value, result(s.emit(s_sendmsg_rtn_b64, {Operand::constant(message::get_realtime, 2)})));
  }
  const Opcode opcode = s.function[value].reach() == ssa::Reach::device ? s_memrealtime : s_memtime;
  if (!s.has(opcode)) return s.refuse(value, "it has no clock that the whole device shares");
  s.define(value, result(s.emit(opcode, {})));
}

}  // namespace

bool select_subgroup(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  const auto arg = [&](unsigned i) { return s.word(instruction.args[i]); };
  switch (instruction.op) {
    case Op::subgroup_lane: s.define(value, lane_index(s)); break;
    case Op::clock: clock(s, value); break;
    case Op::ballot: ballot(s, value); break;
    case Op::read_first: s.define(value, s.as_scalar(arg(0))); break;
    case Op::read_lane: s.define(value, read_uniform_lane(s, arg(0), arg(1))); break;
    case Op::shuffle: s.define(value, shuffle(s, instruction)); break;
    case Op::reduce:
    case Op::scan_inclusive:
    case Op::scan_exclusive: select_reduction(s, value); break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::amd::detail
