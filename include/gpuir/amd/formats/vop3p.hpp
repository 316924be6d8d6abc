#pragma once

#include "gpuir/amd/controls/matrix.hpp"
#include "gpuir/amd/formats/vop3.hpp"

// Packed math, and the matrix instructions that share its encoding.
namespace gpuir::amd::detail::codec {

/// The text of `op_sel`, `op_sel_hi`, `neg_lo` and `neg_hi`. It comes after the rows that hold their bits, since it
/// also resets those that mean nothing to the opcode.
struct PackedLists : Field {};

[[gnu::noinline]] constexpr void apply(const PackedLists& /*field*/, Bits /*bits*/, Decoding& d) {
  const OpSelUse use = op_sel_use(d.instruction.opcode, d.target, d.wave);
  const unsigned high_bits = use.meaning == OpSelUse::packed ? use.bits : 0;
  ValuFields& fields = d.result.fields.valu;
  if (use.meaning != OpSelUse::nothing) fields.op_sel &= use.bits;
  const unsigned usual = default_fields(d.instruction.opcode).valu.op_sel_hi;
  fields.op_sel_hi = static_cast<std::uint8_t>((fields.op_sel_hi & high_bits) | (usual & ~high_bits));
}

// clang-format off
struct Vop3p : FormatOf<Format::vop3p> {
  static constexpr auto operands() {
    return table(row({22, 16}, op),
                 row({14},     ValuPiece<&ValuFields::op_sel_hi>{2}),
                 row({60, 59}, ValuPiece<&ValuFields::op_sel_hi>{0}),
                 row({13, 11}, ValuPiece<&ValuFields::op_sel>{0}),
                 row({63, 61}, neg(src0)),
                 row({10, 8},  abs(src0)),
                 row({},       PackedLists{}),
                 row({15},     clamp),
                 row({7, 0},   vgpr("vdst", result)),
                 row({58, 50}, operand("src2", src2)),
                 row({49, 41}, operand("src1", src1)),
                 row({40, 32}, operand("src0", src0)),
                 row({},       only_if(target_has<Feature::vop3_literal>, literal)));
  }
  static constexpr auto layout(From<gfx9> auto) {
    return compose(table(row({31, 23}, encoding(0b110100111))), operands());
  }
  static constexpr auto layout(From<gfx10> auto) {
    return compose(table(row({31, 24}, encoding(0b11001100))), operands());
  }
};
// clang-format on

/// From gfx942 on, a double-precision MFMA reads `blgp` as the negation of A, B and C.
constexpr bool negates_by_blgp(const Subject& subject) {
  return subject.target.has(Feature::cdna3) && subject.slot(0).type == Type::f64;
}
constexpr bool has_blgp(const Subject& subject) {
  return !negates_by_blgp(subject) && subject.info().signature.tied_operand() < 0;
}
constexpr bool has_abid(const Subject& subject) { return subject.slot(subject.index(src0)).size != 0; }

/// The sizes of the factors of the `f8f6f4` opcodes. It comes after `cbsz` and `blgp`.
struct FactorSizes : Field {};

constexpr void apply(const FactorSizes& /*field*/, Bits /*bits*/, Decoding& d) {
  if (has_abid(d)) return;
  d.at(src0).dwords = static_cast<std::uint8_t>(matrix_format::dwords(d.result.fields.valu.cbsz));
  d.at(src1).dwords = static_cast<std::uint8_t>(matrix_format::dwords(d.result.fields.valu.blgp));
}

inline constexpr ValuControl<&ValuFields::cbsz> cbsz{"cbsz", Spelling::decimal};
inline constexpr ValuControl<&ValuFields::abid> abid{"abid", Spelling::decimal};
inline constexpr ValuControl<&ValuFields::blgp> blgp{"blgp", Spelling::decimal};
inline constexpr ValuControl<&ValuFields::blgp> matrix_neg{"neg", Spelling::bit_list};

// clang-format off
struct Mfma : FormatOf<Format::vop3p> {
  static constexpr bool takes(Opcode opcode) { return info(opcode).has(flag::matrix); }

  /// The two words from bit `at` on.
  static constexpr auto words(unsigned at) {
    return table(row({at + 31, at + 23}, encoding(0b110100111)),
                 row({at + 22, at + 16}, op),
                 row({at + 15},          only_if(target_has<Feature::unified_accumulators>, acc(result | src2))),
                 row({at + 10, at + 8},  cbsz),
                 row({at + 14, at + 11}, only_if(has_abid, abid)),
                 row({at + 7, at},       vgpr("vdst", result)),
                 row({at + 63, at + 61}, only_if(has_blgp, blgp)),
                 row({at + 63, at + 61}, only_if(negates_by_blgp, matrix_neg)),
                 row({at + 60, at + 59}, acc(src0)),
                 row({at + 58, at + 50}, operand("src2", src2)),
                 row({at + 49, at + 41}, operand("src1", src1)),
                 row({at + 40, at + 32}, operand("src0", src0)),
                 row({},                 FactorSizes{}));
  }
  static constexpr auto layout(From<gfx9> auto) { return words(0); }
  static constexpr Gone layout(From<gfx10> auto) { return {}; }
};

/// A `v_mfma_ld_scale_b32` joined to an MFMA. Bit 0 of its `abid` is set, which counts as bit 8 of its number.
struct ScaledMfma : FormatOf<Format::vop3p> {
  static constexpr bool takes(Opcode opcode) { return signature(opcode).operand_count == 5; }

  static constexpr auto layout(From<gfx9> auto) {
    return compose(table(row({31, 14}, encoding(0b110100111'0101100'00)),
                         row({12, 11}, ValuPiece<&ValuFields::op_sel>{0}),
                         row({60, 59}, ValuPiece<&ValuFields::op_sel_hi>{0}),
                         row({},       PackedLists{}),
                         row({49, 41}, operand("scale_b", src4)),
                         row({40, 32}, operand("scale_a", src3)),
                         row({75},     op_from_bit(8))),
                   Mfma::words(64));
  }
  static constexpr Gone layout(From<gfx10> auto) { return {}; }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
