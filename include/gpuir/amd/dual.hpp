#pragma once

#include <cstdint>
#include <string_view>

#include "gpuir/amd/opcode.hpp"

namespace gpuir::amd::detail {

/// An opcode as one half of a VOPD instruction.
struct DualOpcode {
  Opcode opcode;
  std::uint8_t number;
  std::string_view mnemonic;
  /// Its spelling on GFX12, where that differs.
  std::string_view gfx12_mnemonic{};

  /// X's field has four bits, so the others can only be Y.
  constexpr bool can_be_x() const { return number < 16; }
};

// clang-format off
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the rows give the length.
inline constexpr DualOpcode dual_opcodes[] = {
    {Opcode::v_fmac_f32,          0, "v_dual_fmac_f32"},
    {Opcode::v_fmaak_f32,         1, "v_dual_fmaak_f32"},
    {Opcode::v_fmamk_f32,         2, "v_dual_fmamk_f32"},
    {Opcode::v_mul_f32,           3, "v_dual_mul_f32"},
    {Opcode::v_add_f32,           4, "v_dual_add_f32"},
    {Opcode::v_sub_f32,           5, "v_dual_sub_f32"},
    {Opcode::v_subrev_f32,        6, "v_dual_subrev_f32"},
    {Opcode::v_mul_dx9_zero_f32,  7, "v_dual_mul_dx9_zero_f32"},
    {Opcode::v_mov_b32,           8, "v_dual_mov_b32"},
    {Opcode::v_cndmask_b32,       9, "v_dual_cndmask_b32"},
    {Opcode::v_max_f32,          10, "v_dual_max_f32", "v_dual_max_num_f32"},
    {Opcode::v_min_f32,          11, "v_dual_min_f32", "v_dual_min_num_f32"},
    {Opcode::v_dot2acc_f32_f16,  12, "v_dual_dot2acc_f32_f16"},
    {Opcode::v_dot2acc_f32_bf16, 13, "v_dual_dot2acc_f32_bf16"},
    {Opcode::v_add_nc_u32,       16, "v_dual_add_nc_u32"},
    {Opcode::v_lshlrev_b32,      17, "v_dual_lshlrev_b32"},
    {Opcode::v_and_b32,          18, "v_dual_and_b32"},
};
// clang-format on

/// Null if the opcode cannot be part of a VOPD instruction.
constexpr const DualOpcode* find_dual(Opcode opcode) {
  for (const DualOpcode& dual : dual_opcodes) {
    if (dual.opcode == opcode) return &dual;
  }
  return nullptr;
}

}  // namespace gpuir::amd::detail
