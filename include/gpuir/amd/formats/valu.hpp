#pragma once

#include "gpuir/amd/formats/revisions.hpp"

// The vector ALU's formats of one word, and the controls that they share with the longer ones.
namespace gpuir::amd::detail::codec {

template <auto... Path>
using ValuControl = Control<&Fields::valu, Path...>;

template <auto Name>
using ValuPiece = Piece<&Fields::valu, Name>;

/// The output modifier, written `mul:2`, `mul:4` or `div:2`.
template <auto... Path>
struct OmodField : Control<Path...> {
  constexpr OmodField() : Control<Path...>{"omod", Spelling::hidden} {}
};

inline constexpr ValuControl<&ValuFields::clamp> clamp{"clamp"};
inline constexpr OmodField<&Fields::valu, &ValuFields::omod> omod;

/// Lane masks that have no bits, and so are `vcc`.
struct ImpliedVcc : Field {
  Places places;
};
constexpr ImpliedVcc implied_vcc(Places places) { return {{}, places}; }

constexpr void apply(const ImpliedVcc& field, Bits /*bits*/, Encoding& e) {
  for (std::uint32_t places = e.occupied(field.places.mask); places != 0; places &= places - 1) {
    if (e.at(first_of(places)).code == code_of_vcc) e.take(e.index(first_of(places)));
  }
}

constexpr void apply(const ImpliedVcc& field, Bits /*bits*/, Decoding& d) {
  for (std::uint32_t places = d.occupied(field.places.mask); places != 0; places &= places - 1) {
    d.set(d.index(first_of(places)), code_of_vcc);
  }
}

// clang-format off
struct Vop1 : FormatOf<Format::vop1> {
  static constexpr auto layout(From<gfx6> auto) {
    return table(row({31, 25}, encoding(0b0111111)),
                 row({24, 17}, vgpr("vdst", result)),
                 row({16, 9},  op),
                 row({8, 0},   operand("src0", src0)),
                 row({},       literal));
  }
};

struct Vop2 : FormatOf<Format::vop2> {
  static constexpr auto layout(From<gfx6> auto) {
    return table(row({31},     encoding(0)),
                 row({30, 25}, op),
                 row({24, 17}, vgpr("vdst", result)),
                 row({},       implied_vcc(carry_out | src2)),
                 row({16, 9},  vgpr("vsrc1", src1)),
                 row({8, 0},   operand("src0", src0)),
                 row({},       literal));
  }
};

struct Vopc : FormatOf<Format::vopc> {
  static constexpr auto layout(From<gfx6> auto) {
    return table(row({31, 25}, encoding(0b0111110)),
                 row({24, 17}, op),
                 row({},       implied_vcc(result)),
                 row({16, 9},  vgpr("vsrc1", src1)),
                 row({8, 0},   operand("src0", src0)),
                 row({},       literal));
  }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
