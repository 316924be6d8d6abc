#include "gpuir/passes/amd/graphics/stage.hpp"

#include "gpuir/amd/controls/messages.hpp"

namespace gpuir::amd::detail {

bool writes_memory(const ssa::Instruction& instruction) {
  if (!ssa::has(instruction.op, ssa::trait::effect)) return false;
  switch (ssa::info(instruction.op).attributes) {
    case ssa::Attributes::memory:
    case ssa::Attributes::atomic:
      return instruction.space != ssa::Space::private_ && instruction.space != ssa::Space::shared;
    case ssa::Attributes::image: return true;
    default: return false;
  }
}

void Outputs::record(ssa::Value output) {
  const ssa::Instruction& instruction = s_.function[output];
  words_[instruction.index][instruction.immediate] = s_.word(instruction.args[0]);
}

Export make_export(Emitter& out, const ExportFields& fields, const Channels& channels) {
  Export made{fields};
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (channels[i].is_none()) continue;
    made.channels[i] = i != 0 && channels[i] == channels[i - 1] ? made.channels[i - 1] : out.in_vgpr(channels[i]);
  }
  return made;
}

void emit_export(Emitter& out, const Export& made) {
  const auto& [x, y, z, w] = made.channels;
  out.emit(Opcode::exp, {x, y, z, w}).fields.exp = made.fields;
}

std::optional<Parameter> parameter_of(ssa::Slot slot) {
  using Kind = Parameter::Kind;
  const auto number = static_cast<std::uint32_t>(slot);
  if (ssa::is_location(slot)) return Parameter{Kind::location, number};
  if (slot >= ssa::Slot::clip_low && slot <= ssa::Slot::cull_high)
    return Parameter{Kind::clip_distances, number - static_cast<std::uint32_t>(ssa::Slot::clip_low)};
  switch (slot) {
    case ssa::Slot::layer: return Parameter{Kind::layer};
    case ssa::Slot::viewport: return Parameter{Kind::viewport_index};
    case ssa::Slot::primitive_id: return Parameter{Kind::primitive_id};
    case ssa::Slot::point_coord: return Parameter{Kind::point_coord};
    default: return std::nullopt;
  }
}

// `s_bfm_b64` reads six bits of the count, so 64 lanes need a test of their own.
Operand lanes_below(Selection& s, const Operand& count, bool fits_wave) {
  Operand lanes = result(s.salu(Opcode::s_bfm_b64, {count, Operand::constant(0)}));
  if (s.program.wave() == wave32) lanes = s.words_of(lanes)[0];
  if (s.program.wave() == wave32 && fits_wave) return lanes;
  const Operand is_full = result(s.salu(Opcode::s_bitcmp1_b32, {count, Operand::constant(6)}));
  return result(s.on_masks(mask::select, {s.all_lanes(), lanes, is_full}));
}

void allocate_outputs(Selection& s, const Operand& vertices, const Operand& primitives) {
  const Operand counts = binary(s, ssa::Op::or_, binary(s, ssa::Op::shl, primitives, Operand::constant(12)), vertices);
  s.emit(Opcode::s_sendmsg, {Operand::constant(message::gs_allocation_request, 2), counts});
}

Operand wave_in_group(Selection& s, Launch& launch) { return bit_field(s, launch.sgpr(wave_info_sgpr), 24, 4, false); }

}  // namespace gpuir::amd::detail
