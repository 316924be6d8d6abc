#pragma once

#include "gpuir/amd/formats/vop3.hpp"

namespace gpuir::amd::detail::codec {

template <auto Name>
using InterpControl = Control<&Fields::interp, Name>;

// The two are written as one operand, such as `attr3.y`.
inline constexpr InterpControl<&InterpFields::attribute> attribute{"attr", Spelling::hidden};
inline constexpr InterpControl<&InterpFields::channel> channel{"attr_chan", Spelling::hidden};

inline constexpr InterpControl<&InterpFields::clamp> interp_clamp{"clamp"};

struct InterpOpSel : InterpControl<&InterpFields::op_sel> {
  constexpr InterpOpSel() : Control{"op_sel", hidden} {}
};

constexpr void apply(const InterpOpSel& /*field*/, Bits bits, Decoding& d) {
  d.result.fields.interp.op_sel = read_op_sel(bits, d);
}

// clang-format off
struct Vintrp : FormatOf<Format::vintrp> {
  static constexpr auto with_encoding(std::uint32_t bits) {
    return table(row({31, 26}, encoding(bits)),
                 row({25, 18}, vgpr("vdst", result)),
                 row({17, 16}, op),
                 row({15, 10}, attribute),
                 row({9, 8},   channel),
                 row({7, 0},   vgpr("vsrc", src0)));
  }
  static constexpr auto layout(From<gfx6> auto) { return with_encoding(0b110010); }
  static constexpr auto layout(From<gfx8> auto) { return with_encoding(0b110101); }
  static constexpr auto layout(From<gfx10> auto) { return with_encoding(0b110010); }
  static constexpr Gone layout(From<gfx11> auto) { return {}; }
};

/// The attribute takes the bits of `src0`, and the sources move up by one.
struct Vop3Interp : FormatOf<Format::vop3> {
  static constexpr bool takes(Opcode opcode) { return info(opcode).has(flag::interpolation); }

  static constexpr auto with_encoding(std::uint32_t bits) {
    return table(row({31, 26}, encoding(bits)),
                 row({25, 16}, op),
                 row({40},     InterpControl<&InterpFields::high>{"high"}),
                 row({15},     interp_clamp),
                 row({60, 59}, OmodField<&Fields::interp, &InterpFields::omod>{}),
                 row({14, 11}, only_if(target_has<Feature::op_sel>, InterpOpSel{})),
                 row({10, 9},  abs(src0)),
                 row({7, 0},   vgpr("vdst", result)),
                 row({63, 62}, neg(src0)),
                 row({58, 50}, operand("src2", src1)),
                 row({49, 41}, operand("src1", src0)),
                 row({39, 38}, channel),
                 row({37, 32}, attribute));
  }
  static constexpr auto layout(From<gfx8> auto) { return with_encoding(0b110100); }
  static constexpr auto layout(From<gfx10> auto) { return with_encoding(0b110101); }
  static constexpr Gone layout(From<gfx11> auto) { return {}; }
};

struct Vinterp : FormatOf<Format::vinterp> {
  static constexpr auto layout(From<gfx11> auto) {
    return table(row({31, 24}, encoding(0b11001101)),
                 row({22, 16}, op),
                 row({15},     interp_clamp),
                 row({14, 11}, InterpOpSel{}),
                 row({10, 8},  InterpControl<&InterpFields::wait_exp>{"wait_exp", Spelling::decimal, Spelling::always}),
                 row({7, 0},   vgpr("vdst", result)),
                 row({63, 61}, neg(src0)),
                 row({58, 50}, operand("src2", src2)),
                 row({49, 41}, operand("src1", src1)),
                 row({40, 32}, operand("src0", src0)));
  }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
