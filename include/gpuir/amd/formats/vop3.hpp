#pragma once

#include <optional>

#include "gpuir/amd/controls/op_sel.hpp"
#include "gpuir/amd/formats/valu.hpp"

// VOP3, which also holds the opcodes of the short formats.
namespace gpuir::amd::detail::codec {

/// What VOP3 adds to the number of an opcode of a shorter format; nothing if it has no room for that format.
constexpr std::optional<unsigned> promotion_offset(Format format, Generation generation) {
  const bool is_gfx8_or_9 = generation == Generation::gfx8 || generation == Generation::gfx9;
  switch (format) {
    case Format::vopc: return 0;
    case Format::vop2: return 0x100;
    case Format::vop1: return is_gfx8_or_9 ? 0x140 : 0x180;
    case Format::vintrp:
      if (generation < Generation::gfx8) return std::nullopt;
      return is_gfx8_or_9 ? 0x270 : 0x200;
    default: return std::nullopt;
  }
}

/// Whether an opcode whose base format is shorter also has a VOP3 form.
constexpr bool can_promote(Opcode opcode, const Target& target) {
  return !lacks_vop3(opcode, target) && promotion_offset(format(opcode, target), target.generation);
}

constexpr bool can_promote(const Subject& subject) {
  return promotion_offset(subject.format(), subject.target.generation) &&
         !lacks_vop3(subject.instruction.opcode, subject.target);
}

constexpr bool has_no_carry_out(const Subject& subject) { return !subject.has(Place::carry_out); }

/// VOP3's `op_sel`: a bit for each source and the result, or what some opcodes keep there instead.
struct OpSel : ValuControl<&ValuFields::op_sel> {
  constexpr OpSel() : Control{"op_sel", hidden} {}
};

/// Without the bits that mean nothing. An opcode that has no use for any keeps them, for the rules to refuse.
[[gnu::noinline]] constexpr std::uint8_t read_op_sel(Bits bits, const Decoding& d) {
  const OpSelUse use = op_sel_use(d.instruction.opcode, d.target, d.wave);
  return static_cast<std::uint8_t>(d.read(bits) & (use.meaning == OpSelUse::nothing ? bits.max() : use.bits));
}

constexpr void apply(const OpSel& /*field*/, Bits bits, Decoding& d) {
  if (d.read(bits) != 0) d.result.fields.valu.op_sel = read_op_sel(bits, d);
}

// An opcode with a carry, which the manuals call VOP3B or VOP3SD, has `sdst` in place of `abs` and `op_sel`.
// clang-format off
struct Vop3 : FormatOf<Format::vop3> {
  static constexpr auto second_word() {
    return table(row({63, 61}, neg(src0)),
                 row({60, 59}, omod),
                 row({58, 50}, operand("src2", src2)),
                 row({49, 41}, operand("src1", src1)),
                 row({40, 32}, operand("src0", src0)),
                 row({},       only_if(target_has<Feature::vop3_literal>, literal)));
  }
  static constexpr auto layout(From<gfx6> auto) {
    return compose(table(row({31, 26}, encoding(0b110100)),
                         row({25, 17}, op),
                         row({14, 8},  operand("sdst", carry_out)),
                         row({11},     only_if(has_no_carry_out, clamp)),
                         row({10, 8},  only_if(has_no_carry_out, abs(src0))),
                         row({7, 0},   vgpr("vdst", result))),
                   second_word());
  }
  static constexpr auto layout(From<gfx8> auto) {
    return compose(table(row({31, 26}, encoding(0b110100)),
                         row({25, 16}, op),
                         row({14, 11}, only_if(has_op_sel, OpSel{})),
                         row({15},     clamp),
                         row({14, 8},  operand("sdst", carry_out)),
                         row({10, 8},  only_if(has_no_carry_out, abs(src0))),
                         row({7, 0},   vgpr("vdst", result))),
                   second_word());
  }
  static constexpr auto layout(From<gfx10> auto) {
    return compose(table(row({31, 26}, encoding(0b110101)),
                         row({25, 16}, op),
                         row({14, 11}, only_if(has_op_sel, OpSel{})),
                         row({15},     clamp),
                         row({14, 8},  operand("sdst", carry_out)),
                         row({10, 8},  only_if(has_no_carry_out, abs(src0))),
                         row({7, 0},   vgpr("vdst", result).or_off(code_of_exec))),
                   second_word());
  }
  // clang-format on

  static constexpr bool has_op_sel(const Subject& subject) {
    return subject.target.has(Feature::op_sel) && has_no_carry_out(subject);
  }
};

/// The text of the truth table of `v_bitop3_b32`.
struct TruthTable : Field {};

/// The truth table takes the bits of neg, abs and omod.
// clang-format off
struct Bitop3 : FormatOf<Format::vop3> {
  static constexpr bool takes(Opcode opcode) { return opcode == Opcode::v_bitop3_b16 || opcode == Opcode::v_bitop3_b32; }

  static constexpr auto layout(From<gfx9> auto) {
    return table(row({31, 26}, encoding(0b110100)),
                 row({25, 16}, op),
                 row({63, 61}, ValuPiece<&ValuFields::bitop3>{0}),
                 row({10, 8},  ValuPiece<&ValuFields::bitop3>{3}),
                 row({60, 59}, ValuPiece<&ValuFields::bitop3>{6}),
                 row({},       TruthTable{}),
                 row({14, 11}, OpSel{}),
                 row({7, 0},   vgpr("vdst", result)),
                 row({58, 50}, operand("src2", src2)),
                 row({49, 41}, operand("src1", src1)),
                 row({40, 32}, operand("src0", src0)));
  }
  static constexpr Gone layout(From<gfx10> auto) { return {}; }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
