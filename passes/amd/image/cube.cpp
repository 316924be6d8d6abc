// The texture unit takes a place on a face, so the shader finds the face.
#include "gpuir/passes/amd/image/request.hpp"

namespace gpuir::amd::detail {

CubePoint project_on_cube(Emitter& out, const CubePoint& direction, const Operand& layer) {
  using enum Opcode;
  const auto of_direction = [&](Opcode opcode) {
    return result(out.valu(opcode, {direction.coordinates[0], direction.coordinates[1], direction.coordinates[2]}));
  };
  const auto times = [&](const Operand& a, const Operand& b) { return result(out.valu(v_mul_f32, {a, b})); };
  const Operand twice_major = of_direction(v_cubema_f32);
  const std::array across{of_direction(v_cubesc_f32), of_direction(v_cubetc_f32)};
  const Operand face = of_direction(v_cubeid_f32);
  const Operand scale = result(out.valu(v_rcp_f32, {twice_major.with_modifiers(modifier::abs)}));

  CubePoint point;
  for (unsigned i = 0; i < 2; ++i) point.coordinates[i] = multiply_add(out, across[i], scale, float_constant(1.5F));
  point.coordinates[2] = face;
  if (!layer.is_none()) {
    // Before GFX9 the hardware clamps the sum, which for a negative layer would change the face.
    const bool clamps_sum = out.target().generation < Generation::gfx9;
    const Operand clamped = clamps_sum ? result(out.valu(v_max_f32, {Operand::constant(0), layer})) : layer;
    point.coordinates[2] = multiply_add(out, clamped, float_constant(8), face);
  }
  if (direction.gradients[0][0].is_none()) return point;

  // Faces 0 and 1 are across x, 2 and 3 across y, and 4 and 5 across z.
  const Operand past_x = result(out.valu(v_cmp_le_f32, {float_constant(2), face}));
  const Operand past_y = result(out.valu(v_cmp_le_f32, {float_constant(4), face}));
  const auto by_axis = [&](const Operand& x, const Operand& y, const Operand& z) {
    return result(out.valu(v_cndmask_b32, {result(out.valu(v_cndmask_b32, {x, y, past_x})), z, past_y}));
  };
  const Operand is_negative = result(out.valu(v_cmp_gt_f32, {Operand::constant(0), twice_major}));
  const Operand sign = result(out.valu(v_cndmask_b32, {float_constant(1), float_constant(-1), is_negative}));
  const std::array twice_place{times(times(across[0], scale), float_constant(-2)),
                               times(times(across[1], scale), float_constant(-2))};
  for (unsigned way = 0; way < 2; ++way) {
    const auto [x, y, z] = direction.gradients[way];
    const Operand signed_z = times(z, sign);
    const Operand minus_y = out.in_vgpr(y).with_modifiers(modifier::neg);
    const std::array change{by_axis(signed_z.with_modifiers(modifier::neg), x, times(x, sign)),
                            by_axis(minus_y, signed_z, minus_y)};
    const Operand outward = times(by_axis(x, y, z), sign);
    // The quotient rule, for across / (2 |major|).
    for (unsigned i = 0; i < 2; ++i)
      point.gradients[way][i] = times(multiply_add(out, twice_place[i], outward, change[i]), scale);
  }
  return point;
}

}  // namespace gpuir::amd::detail
