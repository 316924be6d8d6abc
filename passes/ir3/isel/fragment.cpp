// Varyings, derivatives and helpers. The hardware keeps helpers running and drops their stores, and `kill` makes
// helpers of other fibers. Only whether a fiber is one must be tracked here.
#include <bit>
#include <string>
#include <vector>

#include "gpuir/passes/ir3/isel/stage.hpp"

namespace gpuir::ir3::detail {
namespace {

Operand without_descriptor(Emitter& out, Opcode opcode, Operand source, unsigned mask = 1) {
  const Operand result = out.fresh(full_class(static_cast<unsigned>(std::bit_width(mask))));
  Fields& fields = out.emit(opcode, {result}, {out.in_register(source), {}, {}, {}}).fields;
  fields.type = Type::f32;
  fields.mask = static_cast<std::uint8_t>(mask);
  return result;
}

// The pass `hazards` adds the second half of a fine derivative.
Operand derivative(Emitter& out, Opcode opcode, Operand source) {
  if (!is_half(source)) return without_descriptor(out, opcode, source);
  const Operand wide = without_descriptor(out, opcode, out.convert(source, Type::f16, Type::f32));
  return out.convert(wide, Type::f32, Type::f16, Rounding::even);
}

// `rgetpos` counts from the centre of the pixel.
Operand sample_position(Emitter& out, Operand sample, unsigned axis) {
  const Operand from_centre = out.split(without_descriptor(out, Opcode::rgetpos, sample, 0b11))[axis];
  return out.alu(Opcode::add_f, {from_centre, immediate(std::bit_cast<std::uint32_t>(0.5F))});
}

}  // namespace

void ShaderStage::describe_varyings() {
  constexpr std::uint32_t most_components = 128;
  std::uint32_t next = 0;
  for (const ssa::Varying& varying : s_.function.interface.inputs) {
    const auto slot = static_cast<std::size_t>(varying.slot);
    const std::uint32_t mask = components_read_[slot];
    if (mask == 0) continue;
    const Port port = *port_of(varying.slot, Port::Kind::varying);
    const bool flat = varying.interpolation == ssa::Interpolation::flat;
    s_.program.kernel.varyings.push_back({port.location, next, mask, flat, port.kind});
    packed_locations_[slot] = next;
    next += static_cast<std::uint32_t>(std::bit_width(mask));
  }
  if (has_view_varying_) s_.program.kernel.varyings.push_back({0, next++, 1, true, Port::Kind::view_index});
  if (next <= most_components) return;
  s_.errors.push_back({ErrorCode::limit, "the shader reads " + std::to_string(next) +
                                             " components of varyings, and an Adreno has " +
                                             std::to_string(most_components)});
}

/// Which vertex each weight belongs to is not known, so weights, and what is computed from them, may only interpolate.
void ShaderStage::refuse_bare_weights() {
  using ssa::Op;
  const ssa::Function& function = s_.function;
  std::vector<ssa::Value> weights(function.size());  // by value: a weight that it follows from
  const auto weight_under = [&](const ssa::Instruction& instruction) {
    for (const ssa::Value operand : function.operands(instruction)) {
      if (weights[operand.index]) return weights[operand.index];
    }
    return ssa::Value{};
  };
  for (const ssa::Value value : function.values()) {
    const ssa::Instruction& instruction = function[value];
    const Op op = instruction.op;
    const bool is_derivative = op == Op::ddx || op == Op::ddy || op == Op::ddx_fine || op == Op::ddy_fine;
    if (op == Op::system_value && barycentrics_of(instruction.system_value())) weights[value.index] = value;
    if (is_derivative || op == Op::phi || ssa::has(op, ssa::trait::foldable)) {
      weights[value.index] = weight_under(instruction);
    }
  }
  for (const ssa::Value value : function.values()) {
    if (weights[value.index] || function[value].op == Op::interpolate) continue;
    if (const ssa::Value weight = weight_under(function[value])) {
      return s_.refuse(weight, "barycentric coordinates can only interpolate, since their order is not known");
    }
  }
}

/// The rasteriser puts it among the varyings. No register of a fragment shader has it.
Operand ShaderStage::read_view_index() {
  const Operand location = immediate(s_.program.kernel.varyings.back().packed_location);
  return s_.emit(Opcode::flat_b, {s_.fresh(full_class())}, {location, location}).definition(0);
}

/// Those that this run of the shader is for.
Operand ShaderStage::covered_samples() {
  const Operand of_pixel = input(Port::Kind::sample_mask).words[0];
  if (!s_.program.kernel.per_sample) return of_pixel;
  const Operand sample = s_.convert(input(Port::Kind::sample_id).words[0], Type::u16, Type::u32);
  return s_.alu(Opcode::and_b, {of_pixel, s_.alu(Opcode::shl_b, {immediate(1), sample})});
}

Operand ShaderStage::weights_of(const ssa::Instruction& interpolation) {
  const ssa::Instruction& i = s_.function[interpolation.args[0]];
  const ssa::Instruction& j = s_.function[interpolation.args[1]];
  if (i.op == ssa::Op::system_value && j.op == ssa::Op::system_value && j.index == i.index + 1) {
    const std::optional<Port::Kind> kind = barycentrics_of(i.system_value());
    if (kind && kind == barycentrics_of(j.system_value())) return input(*kind).whole;
  }
  return s_.pointer(s_.word(interpolation.args[0]), s_.word(interpolation.args[1]));
}

Operand ShaderStage::read_varying(const ssa::Instruction& read) {
  const Operand location = immediate(packed_locations_[read.index] + read.immediate);
  const bool interpolates = read.op == ssa::Op::interpolate;
  const Operand second = interpolates ? weights_of(read) : location;
  const Operand result = s_.fresh(full_class());
  s_.emit(interpolates ? Opcode::bary_f : Opcode::flat_b, {result}, {location, second});
  return narrowed(result, read);
}

bool ShaderStage::select_in_fragment(ssa::Value value) {
  using ssa::Op;
  const ssa::Instruction& instruction = s_.function[value];
  const auto source = [&] { return s_.word(instruction.args[0]); };
  switch (instruction.op) {
    case Op::input:
    case Op::interpolate: s_.define(value, read_varying(instruction)); break;
    case Op::input_at_vertex: s_.refuse(value, "it cannot read a varying at one vertex"); break;
    case Op::sample_position: s_.define(value, sample_position(s_, source(), instruction.index)); break;
    case Op::ddx: s_.define(value, derivative(s_, Opcode::dsx, source())); break;
    case Op::ddy: s_.define(value, derivative(s_, Opcode::dsy, source())); break;
    case Op::ddx_fine: s_.define(value, derivative(s_, Opcode::dsxpp_1, source())); break;
    case Op::ddy_fine: s_.define(value, derivative(s_, Opcode::dsypp_1, source())); break;
    case Op::is_helper: s_.define(value, s_.is_helper); break;
    case Op::demote:
      s_.emit(Opcode::kill, {}, {s_.predicate(source())});
      if (!s_.is_helper.is_none()) s_.is_helper = s_.alu(Opcode::or_b, {s_.is_helper, source()});
      break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::ir3::detail
