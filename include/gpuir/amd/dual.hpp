#pragma once

#include <cstdint>
#include <string_view>

#include "gpuir/amd/opcode.hpp"

namespace gpuir::amd {

/// An opcode as one half of a VOPD instruction.
struct DualOpcode {
  Opcode opcode;
  std::uint8_t number;
  std::string_view mnemonic;
  /// Its spelling on GFX12, where that differs; GFX12 accepts both.
  std::string_view gfx12_mnemonic{};

  /// X's field has four bits, so the others can only be Y.
  constexpr bool can_be_x() const { return number < 16; }
};

// clang-format off
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the rows give the length.
inline constexpr DualOpcode dual_opcodes[] = {
    {Opcode::v_add_f32,           4, "v_dual_add_f32"},
    {Opcode::v_mov_b32,           8, "v_dual_mov_b32"},
};
// clang-format on

/// Null if the opcode cannot be part of a VOPD instruction.
constexpr const DualOpcode* find_dual(Opcode opcode) {
  for (const DualOpcode& dual : dual_opcodes) {
    if (dual.opcode == opcode) return &dual;
  }
  return nullptr;
}

}  // namespace gpuir::amd
