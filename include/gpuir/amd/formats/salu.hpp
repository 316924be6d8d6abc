#pragma once

#include "gpuir/amd/formats/revisions.hpp"

namespace gpuir::amd::detail::codec {

constexpr bool has_end_code(const Subject& subject) { return subject.instruction.opcode == Opcode::s_endpgm; }
inline constexpr Control<&Fields::none, &NoFields::end_code> end_code{"simm16", Spelling::hidden};

// clang-format off
struct Sop1 : FormatOf<Format::sop1> {
  static constexpr auto layout(From<gfx6> auto) {
    return table(row({31, 23}, encoding(0b101111101)),
                 row({22, 16}, operand("sdst", result)),
                 row({15, 8},  op),
                 row({7, 0},   operand("ssrc0", src0)),
                 row({},       literal));
  }
};

struct Sop2 : FormatOf<Format::sop2> {
  static constexpr auto layout(From<gfx6> auto) {
    return table(row({31, 30}, encoding(0b10)),
                 row({29, 23}, op),
                 row({22, 16}, operand("sdst", result)),
                 row({15, 8},  operand("ssrc1", src1)),
                 row({7, 0},   operand("ssrc0", src0)),
                 row({},       literal));
  }
};

struct Sopk : FormatOf<Format::sopk> {
  static constexpr auto layout(From<gfx6> auto) {
    return table(row({31, 28}, encoding(0b1011)),
                 row({27, 23}, op),
                 row({22, 16}, operand("sdst", result | src0)),
                 row({15, 0},  operand("simm16", immediate)),
                 row({},       literal));
  }
};

struct Sopc : FormatOf<Format::sopc> {
  static constexpr auto layout(From<gfx6> auto) {
    return table(row({31, 23}, encoding(0b101111110)),
                 row({22, 16}, op),
                 row({15, 8},  operand("ssrc1", src1)),
                 row({7, 0},   operand("ssrc0", src0)),
                 row({},       literal));
  }
};

struct Sopp : FormatOf<Format::sopp> {
  static constexpr auto layout(From<gfx6> auto) {
    return table(row({31, 23}, encoding(0b101111111)),
                 row({22, 16}, op),
                 row({15, 0},  only_if(has_end_code, end_code)),
                 row({15, 0},  operand("simm16", immediate)));
  }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
