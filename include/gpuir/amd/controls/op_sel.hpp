#pragma once

#include <cstdint>

#include "gpuir/amd/opcode.hpp"

// What the `op_sel` bits of VOP3 and VOP3P mean for each opcode. The rules, the decoder and the text all ask here.
namespace gpuir::amd {

/// The `op_sel` of `v_permlane16_b32` and its kin.
constexpr std::uint8_t permlane_controls(bool fetch_inactive, bool bound_ctrl) {
  return static_cast<std::uint8_t>((fetch_inactive ? 1 : 0) | (bound_ctrl ? 2 : 0));
}

/// The `op_sel` with which GFX12's `v_cvt_f32_fp8` and `v_cvt_f32_bf8` read a byte, 0 to 3, of their source.
constexpr std::uint8_t source_byte(unsigned byte) {
  return byte < 4 ? static_cast<std::uint8_t>(byte / 2 + byte % 2 * 2) : 0xff;
}

/// The `op_sel` with which `v_cvt_sr_fp8_f32` and its kin write a byte, 0 to 3, of their result.
constexpr std::uint8_t result_byte(unsigned byte) { return byte < 4 ? static_cast<std::uint8_t>(byte * 4) : 0xff; }

namespace detail {

struct OpSelUse {
  enum Meaning : std::uint8_t {
    nothing,
    halves,         ///< A bit for each source, and bit 3 for the result. Written `op_sel:[...]`.
    named_halves,   ///< The same, but written only as `.l` and `.h`.
    packed,         ///< A bit for each source, here and in `op_sel_hi`.
    lane_controls,  ///< See `permlane_controls`. Written `op_sel:[fi,bound_ctrl]`.
    swap_controls,  ///< The same, written `bound_ctrl:1 fi:1`.
    source_byte,    ///< Written `byte_sel:N`.
    result_byte,    ///< Likewise.
    index_key,      ///< Which part of SWMMAC's index register counts.
  };

  Meaning meaning = nothing;
  std::uint8_t bits = 0;  ///< Those that may be set.
  /// Whether LLVM takes it only in its true16 syntax, with `.l` and `.h`.
  bool needs_true16 = false;
};

struct SlotSummary {
  unsigned sources = 0;  ///< Explicit ones, without a lane mask.
  bool has_half = false;

  constexpr explicit SlotSummary(const Signature& slots) {
    for (unsigned i = 0; i < slots.slot_count(); ++i) {
      const Slot& slot = slots.slot_data[i];
      has_half = has_half || is_16_bit(slot.type);
      if (i >= slots.definition_count && slot.role == Role::source) ++sources;
    }
  }
  constexpr std::uint8_t source_bits() const { return static_cast<std::uint8_t>((1U << sources) - 1); }
};

/// An index register holds two bits for each element of A, so a lane needs all of it, a half or a quarter.
constexpr std::uint8_t index_key_bits(Opcode opcode, WaveSize wave) {
  if (opcode == Opcode::v_swmmac_i32_16x16x64_iu4) return wave == wave32 ? 0 : 1;
  return wave == wave32 || opcode == Opcode::v_swmmac_i32_16x16x32_iu4 ? 1 : 3;
}

constexpr OpSelUse packed_op_sel_use(Opcode opcode, const Target& target, WaveSize wave) {
  const OpcodeInfo& row = info(opcode);
  const Signature& slots = row.signature;
  const SlotSummary summary{slots};
  if (row.has(flag::matrix)) {
    if (summary.sources == 5) return {OpSelUse::packed, 3};  // The bytes of the two scales.
    if (target.generation < Generation::gfx11) return {};
    if (slots.tied_operand() >= 0) return {OpSelUse::index_key, index_key_bits(opcode, wave)};
    // GFX11 keeps a 16-bit sum in one half of each register.
    return summary.has_half && target.generation < Generation::gfx12 ? OpSelUse{OpSelUse::packed, 7} : OpSelUse{};
  }
  const bool is_whole =
      row.has(flag::dot) ? !is_packed(slots.operand(0).type) || target.has(Feature::cdna3) : summary.sources == 1;
  return is_whole ? OpSelUse{} : OpSelUse{OpSelUse::packed, summary.source_bits()};
}

/// For the VOP3, VOP3P or VINTERP form of a vector opcode.
[[gnu::noinline]] constexpr OpSelUse op_sel_use(Opcode opcode, const Target& target, WaveSize wave) {
  using enum Opcode;
  const OpcodeInfo& row = info(opcode);
  const bool has_true16 = target.has(Feature::true16);
  if (!target.has(Feature::op_sel)) return {};
  if (row.format == Format::vop3p) return packed_op_sel_use(opcode, target, wave);
  switch (opcode) {
    case v_permlane16_swap_b32:
    case v_permlane32_swap_b32: return {OpSelUse::swap_controls, 3};
    case v_cvt_f32_fp8:
    case v_cvt_f32_bf8: return has_true16 ? OpSelUse{OpSelUse::source_byte, 3} : OpSelUse{};
    case v_cvt_pk_f32_fp8:
    case v_cvt_pk_f32_bf8: return has_true16 ? OpSelUse{OpSelUse::halves, 9} : OpSelUse{};
    case v_cvt_sr_fp8_f32:
    case v_cvt_sr_bf8_f32: return has_true16 ? OpSelUse{OpSelUse::result_byte, 12} : OpSelUse{OpSelUse::halves, 15};
    case v_cvt_scalef32_pk_fp4_f16:
    case v_cvt_scalef32_pk_fp4_bf16: return {OpSelUse::halves, 15};
    case v_dot2_f16_f16:
    case v_dot2_bf16_bf16: return {OpSelUse::halves, 12};
    case v_cndmask_b16: return {OpSelUse::named_halves, 11, true};
    case v_interp_p2_f16: return target.generation == Generation::gfx9 ? OpSelUse{OpSelUse::halves, 13} : OpSelUse{};
    default: break;
  }
  if (row.has(flag::cross_lane)) return row.has(flag::op_sel) ? OpSelUse{OpSelUse::lane_controls, 3} : OpSelUse{};
  const SlotSummary summary{row.signature};
  const auto bits = static_cast<std::uint8_t>(summary.source_bits() | (row.format == Format::vopc ? 0 : 8));
  if (row.has(flag::op_sel) && format(opcode, target) >= Format::vop3) {
    const bool is_addition = opcode == v_add_nc_u16 || opcode == v_sub_nc_u16;
    return {OpSelUse::halves, bits, has_true16 && row.format == Format::vop2 && !is_addition};
  }
  const bool is_per_lane = row.signature.definition_count == 0 || row.signature.definition(0).kind != SlotKind::sgpr;
  return has_true16 && summary.has_half && is_per_lane ? OpSelUse{OpSelUse::halves, bits, true} : OpSelUse{};
}

}  // namespace detail
}  // namespace gpuir::amd
