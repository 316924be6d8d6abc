// The lane operations and the ray intersection, each as the instruction of its name.
#include "gpuir/passes/amd/graphics/stage.hpp"
#include "gpuir/passes/amd/isel/lanes.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

Operand write_lane(Selection& s, const Operand& old, const Operand& source, Operand lane) {
  const Operand word = s.in_sgpr(source);
  const Operand into = s.in_vgpr(old);
  lane = lane.is_constant() ? Operand::constant(lane.bits() % lane_count(s.program.wave())) : s.as_scalar(lane);
  // A lane in m0 does not take the constant bus.
  if (!lane.is_constant() && s.target().constant_bus_limit() == 1) lane = {s.copy(lane, file::scalar).value(), reg::m0};
  return result(s.emit(v_writelane_b32, {word, lane, into}));
}

Operand count_bits_below(Selection& s, ssa::Value mask, const Operand& addend) {
  const Operand low = result(s.valu(v_mbcnt_lo_u32_b32, {s.word(mask, 0), addend}));
  return s.program.wave() == wave32 ? low : result(s.valu(v_mbcnt_hi_u32_b32, {s.word(mask, 1), low}));
}

// A lane that reads an inactive one gets zero.
Operand permute_rows(Selection& s, Opcode opcode, const ssa::Instruction& instruction) {
  constexpr std::uint8_t bound_control = 2;
  const Operand source = s.in_vgpr(s.word(instruction.args[0]));
  const std::array operands{source, s.in_sgpr(s.word(instruction.args[1])), s.in_sgpr(s.word(instruction.args[2])),
                            source};
  return result(s.valu(opcode, operands, {.op_sel = bound_control}));
}

Operand intersect_ray(Selection& s, ssa::Value value) {
  constexpr Opcode opcode = image_bvh64_intersect_ray;
  constexpr std::size_t descriptor_words = 4;
  const std::span<const ssa::Value> operands = s.function.operands(value);
  Words descriptor;
  Words words;
  for (const ssa::Value operand : operands.first(descriptor_words)) descriptor.push_back(s.as_scalar(s.word(operand)));
  for (const ssa::Value operand : operands.subspan(descriptor_words)) {
    for (unsigned i = 0; i < word_count(s.function.type(operand)); ++i) words.push_back(s.word(operand, i));
  }
  Words address;
  if (s.target().generation < Generation::gfx11) {
    address = address_operands(s, opcode, words);
  } else {
    // The node, the extent and each vector are one operand.
    std::span<const Operand> rest = words;
    for (const std::size_t size : {2, 1, 3, 3, 3}) {
      address.push_back(s.join(rest.first(size), file::vector));
      rest = rest.subspan(size);
    }
  }
  const Operand resource = s.join(descriptor);
  Instruction& made = s.pseudo(opcode, 1, 1 + address.size());
  made.definition(0) = s.program.add_value(vector_class(4));
  made.operand(0) = resource;
  for (std::size_t i = 0; i < address.size(); ++i) made.operand(i + 1) = address[i];
  return result(made);
}

}  // namespace

bool select_hardware_operation(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  const auto arg = [&](unsigned i) { return s.word(instruction.args[i]); };
  const auto lacks = [&](Opcode opcode) {
    if (!s.has(opcode)) s.refuse(value);
    return !s.has(opcode);
  };
  switch (instruction.op) {
    case Op::masked_swizzle: {
      const std::uint32_t pattern = instruction.index;
      s.define(value, swizzle_lanes(s, s.in_vgpr(arg(0)), {pattern & 31, pattern >> 5 & 31, pattern >> 10}));
      break;
    }
    case Op::write_lane: s.define(value, write_lane(s, arg(0), arg(1), arg(2))); break;
    case Op::mbcnt: s.define(value, count_bits_below(s, instruction.args[0], arg(1))); break;
    case Op::byte_permute:
      if (!lacks(v_perm_b32)) s.define(value, result(s.valu(v_perm_b32, {arg(0), arg(1), arg(2)})));
      break;
    case Op::permlane16:
    case Op::permlanex16: {
      const Opcode opcode = instruction.op == Op::permlane16 ? v_permlane16_b32 : v_permlanex16_b32;
      if (!lacks(opcode)) s.define(value, permute_rows(s, opcode, instruction));
      break;
    }
    case Op::intersect_ray:
      if (!lacks(image_bvh64_intersect_ray)) s.define(value, intersect_ray(s, value));
      break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::amd::detail
