#include "gpuir/passes/amd/graphics/fragment_inputs.hpp"

#include <algorithm>

#include "gpuir/amd/controls/dpp.hpp"
#include "gpuir/passes/amd/isel/lanes.hpp"
#include "gpuir/passes/amd/isel/memory_opcodes.hpp"

namespace gpuir::amd::detail {

using enum Opcode;
using ssa::Op;

FragmentInputs::FragmentInputs(const StageContext& context) : s_(context.s), launch_(context.launch) {
  using enum ssa::SystemValue;
  Shader& shader = launch_.shader;
  std::array<bool, ssa::slot_count> is_read{};
  for (const ssa::Instruction& instruction : s_.function.instructions) {
    if (reads_varying(instruction.op)) is_read[instruction.index] = true;
    if (instruction.op != Op::system_value) continue;
    system_values_ |= 1U << instruction.index;
    for (const ssa::SystemValue value : {sample_id, smooth_sample_i, smooth_sample_j, linear_sample_i, linear_sample_j})
      shader.per_sample |= instruction.system_value() == value;
  }
  for (const ssa::Varying& varying : s_.function.interface.inputs) {
    if (!is_read[static_cast<std::size_t>(varying.slot)]) continue;
    parameters_[static_cast<std::size_t>(varying.slot)] = static_cast<std::uint8_t>(shader.parameters.size());
    Parameter& parameter = shader.parameters.emplace_back(*parameter_of(varying.slot));
    parameter.flat = varying.interpolation == ssa::Interpolation::flat;
    parameter.per_vertex = varying.interpolation == ssa::Interpolation::per_vertex;
    parameter.half = varying.type == ssa::Type::b16 && !parameter.flat && !parameter.per_vertex &&
                     !travels_wide(varying, s_.target());
  }
  constexpr std::size_t most_parameters = 32;
  if (shader.parameters.size() > most_parameters) s_.fail("a fragment may read 32 parameters, built-in ones included");
}

const ssa::Varying& FragmentInputs::varying_of(const ssa::Instruction& instruction) const {
  return *ssa::find_varying(s_.function.interface.inputs, instruction.slot());
}

InterpFields FragmentInputs::place_of(const ssa::Instruction& instruction) const {
  return {.attribute = parameters_[instruction.index], .channel = static_cast<std::uint8_t>(instruction.immediate)};
}

Operand FragmentInputs::primitive_mask() {
  return s_.once(primitive_mask_, [&] {
    const Operand mask = s_.copy(launch_.own_sgpr(0), file::scalar);
    s_.program[s_.block].instructions.back()->definition(0).set_register(reg::m0);
    return mask;
  });
}

Operand FragmentInputs::load_quad(const InterpFields& place) {
  Instruction& load = s_.emit(lds_param_load, {primitive_mask()});
  load.fields.interp = place;
  load.promises = promise::read_only;
  return result(load);
}

Operand FragmentInputs::corner(const InterpFields& place, unsigned vertex) {
  if (needs_whole_quads()) return move_by_dpp(s_, load_quad(place), dpp::quad_perm(vertex, vertex, vertex, vertex));
  // The instruction numbers them p10, p20, p0.
  Instruction& move = s_.emit(v_interp_mov_f32, {Operand::constant((vertex + 2) % 3, 2), primitive_mask()});
  move.fields.interp = place;
  return result(move);
}

Operand FragmentInputs::interpolate_in_lds(const InterpFields& place, const Operand& i, const Operand& j,
                                           bool is_half) {
  const Operand mask = primitive_mask();
  const auto step = [&](Opcode opcode, Operands operands) {
    Instruction& instruction = s_.emit(opcode, operands);
    instruction.fields.interp = place;
    return result(instruction);
  };
  if (!is_half) return step(v_interp_p2_f32_gfx6, {j, mask, step(v_interp_p1_f32, {i, mask})});
  // The LDS of gfx810 has 16 banks, too few to read two values at once.
  const bool has_few_banks = !s_.target().has(Feature::unpacked_d16) && !s_.target().has(Feature::packed_math);
  const Operand partial =
      has_few_banks ? step(v_interp_p1lv_f16, {i, corner(place, 0), mask}) : step(v_interp_p1ll_f16, {i, mask});
  return step(v_interp_p2_f16, {j, partial, mask});
}

Operand FragmentInputs::interpolate_in_quad(const InterpFields& place, const Operand& i, const Operand& j,
                                            bool is_half) {
  const Operand quad = load_quad(place);
  const Operand partial = result(s_.emit(is_half ? v_interp_p10_f16_f32 : v_interp_p10_f32, {quad, i, quad}));
  return result(s_.emit(is_half ? v_interp_p2_f16_f32 : v_interp_p2_f32, {quad, j, partial}));
}

Operand FragmentInputs::interpolate(ssa::Value value) {
  const ssa::Instruction& instruction = s_.function[value];
  const InterpFields place = place_of(instruction);
  const bool is_half = launch_.shader.parameters[place.attribute].half;
  const Operand i = s_.in_vgpr(s_.word(instruction.args[0]));
  const Operand j = s_.in_vgpr(s_.word(instruction.args[1]));
  const auto early = std::ranges::lower_bound(early_, value, {}, [](const auto& entry) { return entry.first; });
  if (early == early_.end() || early->first != value)
    return needs_whole_quads() ? interpolate_in_quad(place, i, j, is_half) : interpolate_in_lds(place, i, j, is_half);
  std::array<Operand, 3> corners = early->second;
  for (Operand& word : corners) word = is_half ? widen(s_, {word}, ssa::Numbers::float_) : word;
  const Operand sum = multiply_add(s_, corners[2], j, multiply_add(s_, corners[1], i, corners[0]));
  return is_half ? result(s_.valu(v_cvt_f16_f32, {sum})) : sum;
}

void FragmentInputs::load_early(ssa::Value value) {
  const Operand quad = load_quad(place_of(s_.function[value]));
  std::array<Operand, 3> corners;
  for (unsigned i = 0; i < 3; ++i) corners[i] = move_by_dpp(s_, quad, dpp::quad_perm(i, i, i, i));
  early_.emplace_back(value, corners);
}

Operand FragmentInputs::system_value(ssa::SystemValue which) {
  using enum ssa::SystemValue;
  const auto ancillary = [&](unsigned offset, unsigned count) {
    return bit_field(s_, launch_.fragment_input(FragmentInput::ancillary), offset, count, false);
  };
  switch (which) {
    case view_index: return launch_.user_word(UserData::Kind::view_index);
    case frag_x: return launch_.fragment_input(FragmentInput::x);
    case frag_y: return launch_.fragment_input(FragmentInput::y);
    case frag_z: return launch_.fragment_input(FragmentInput::z);
    case frag_w: return result(s_.valu(v_rcp_f32, {launch_.fragment_input(FragmentInput::w)}));
    case front_facing:
      return result(s_.valu(v_cmp_lt_f32, {Operand::constant(0), launch_.fragment_input(FragmentInput::front_face)}));
    case sample_id: return ancillary(8, 4);
    case sample_mask: {
      const Operand covered = launch_.fragment_input(FragmentInput::sample_coverage);
      if (!launch_.shader.per_sample) return covered;
      return binary(s_, Op::and_, binary(s_, Op::shl, Operand::constant(1), ancillary(8, 4)), covered);
    }
    case shading_rate: {
      if (!s_.target().has(Feature::rdna2)) return Operand::constant(0);
      // Each axis has two bits, which are 1 for two pixels.
      const auto axis = [&](unsigned offset, std::uint32_t flag) {
        const Operand is_coarse = result(s_.valu(v_cmp_eq_u32, {Operand::constant(1), ancillary(offset, 2)}));
        return result(s_.valu(v_cndmask_b32, {Operand::constant(0), Operand::constant(flag), is_coarse}));
      };
      const Operand x = axis(2, 0b0100);
      return binary(s_, Op::or_, x, axis(4, 0b0001));
    }
    default: break;
  }
  constexpr std::array weights{FragmentInput::perspective_center, FragmentInput::perspective_centroid,
                               FragmentInput::perspective_sample, FragmentInput::linear_center,
                               FragmentInput::linear_centroid,    FragmentInput::linear_sample};
  const unsigned number = static_cast<unsigned>(which) - static_cast<unsigned>(smooth_center_i);
  const Operand weight = launch_.fragment_input(weights[number / 2], number % 2);
  if (number / 2 % 3 != 1) return weight;
  const std::uint32_t center_values = 0b11U << (static_cast<unsigned>(which) - number % 2 - 2);
  if ((system_values_ & center_values) == 0) return weight;
  // Asked for both, the hardware leaves out the centroid if all pixels are covered, and says so in the mask's top bit.
  const Operand is_covered = result(s_.salu(s_bitcmp1_b32, {launch_.own_sgpr(0), Operand::constant(31)}));
  const Operand lanes = result(s_.on_masks(mask::select, {s_.all_lanes(), s_.no_lanes(), is_covered}));
  return result(s_.valu(v_cndmask_b32, {weight, launch_.fragment_input(weights[number / 2 - 1], number % 2), lanes}));
}

Operand FragmentInputs::sample_position(const ssa::Instruction& instruction) {
  constexpr std::uint32_t most_samples = 16;
  const Operand sample = s_.word(instruction.args[0]);
  // The operation is pure, so it may run with an index that the shader would have kept from it.
  const Operand offset = sample.is_constant()
                             ? Operand::constant(sample.bits() % most_samples * 8)
                             : binary(s_, Op::shl, bit_field(s_, sample, 0, 4, false), Operand::constant(3));
  const Address address{launch_.user_pointer(UserData::Kind::sample_positions), offset, instruction.index * 4};
  if (is_scalar(offset)) return load_scalar(s_, address, 1);
  const VectorAccess access = VectorAccess::to_pointer(s_, address, 0);
  Instruction& load = access.emit(access.choose(load_opcodes(4)), 0, 1);
  load.promises = promise::read_only;
  return result(load);
}

bool FragmentInputs::select(ssa::Value value) {
  const ssa::Instruction& instruction = s_.function[value];
  if (reads_varying(instruction.op)) {
    const unsigned vertex = instruction.op == Op::input_at_vertex ? instruction.variant : 0;
    const Operand word = instruction.op == Op::interpolate ? interpolate(value) : corner(place_of(instruction), vertex);
    s_.define(value,
              travels_wide(varying_of(instruction), s_.target()) ? result(s_.valu(v_cvt_f16_f32, {word})) : word);
  } else if (instruction.op == Op::sample_position) {
    s_.define(value, sample_position(instruction));
  } else if (instruction.op != Op::system_value) {
    return false;
  } else if (instruction.type == ssa::Type::b1) {
    s_.define_mask(value, system_value(instruction.system_value()));
  } else {
    s_.define(value, system_value(instruction.system_value()));
  }
  return true;
}

}  // namespace gpuir::amd::detail
