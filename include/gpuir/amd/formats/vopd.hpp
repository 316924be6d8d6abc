#pragma once

#include "gpuir/amd/dual.hpp"
#include "gpuir/amd/formats/valu.hpp"

namespace gpuir::amd::detail::codec {

/// Null if no half of a VOPD instruction has it.
constexpr const DualOpcode* dual_with_number(unsigned number) {
  for (const DualOpcode& dual : dual_opcodes) {
    if (dual.number == number) return &dual;
  }
  return nullptr;
}

/// Gives `instruction` the empty slots of both halves.
constexpr void reset(InlineInstruction& instruction, Opcode x, Opcode y) {
  // Each half has a result and at most three operands.
  static_assert(Signature::capacity >= 8);
  reset(instruction, x);
  instruction.definition_count += signature(y).definition_count;
  instruction.operand_count += signature(y).operand_count;
  instruction.form = Form::vopd;
  instruction.fields = {.vopd = {y}};
}

/// Y's destination without its lowest bit, which is the opposite of X's.
struct DualDestination : Field {};

constexpr void apply(const DualDestination& /*field*/, Bits bits, Encoding& e) {
  const std::uint32_t code = e.take(e.index(Place::y_result));
  if ((code ^ e.at(Place::result).code) % 2 == 0) e.fail("one destination must be even and the other odd", "vdsty");
  e.write(bits, (std::int64_t{code} - code_of_v0) >> 1, "vdsty");
}

constexpr void apply(const DualDestination& /*field*/, Bits bits, Decoding& d) {
  d.set(d.index(Place::y_result), code_of_v0 + d.read(bits) * 2 + (d.at(Place::result).code + 1) % 2);
}

/// The number of a VOPD instruction is that of X times this, plus that of Y.
inline constexpr unsigned dual_numbers = 32;

// clang-format off
struct Vopd : FormatOf<Format::vop2, Form::vopd> {
  static constexpr auto layout(From<gfx11> auto) {
    return table(row({31, 26}, encoding(0b110010)),
                 row({25, 17}, op),
                 row({16, 9},  vgpr("vsrc1x", src1)),
                 row({8, 0},   operand("src0x", src0)),
                 row({63, 56}, vgpr("vdstx", result)),
                 row({55, 49}, DualDestination{}),
                 row({48, 41}, vgpr("vsrc1y", y_src1)),
                 row({40, 32}, operand("src0y", y_src0)),
                 row({},       implied_vcc(src2 | y_src2)),
                 row({},       literal));
  }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
