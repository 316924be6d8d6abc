#pragma once

#include "gpuir/amd/formats/vmem.hpp"

namespace gpuir::amd::detail::codec {

template <auto Name>
using DsControl = Control<&Fields::ds, Name>;

/// The offset of `ds_swizzle_b32`, which is written as a pattern.
struct SwizzleOffset : DsControl<&DsFields::offset> {
  constexpr SwizzleOffset() : Control{"offset", hidden} {}
};

constexpr bool has_two_offsets(const Subject& subject) { return subject.info().has(flag::two_offsets); }
constexpr bool is_swizzle(const Subject& subject) { return subject.instruction.opcode == Opcode::ds_swizzle_b32; }
constexpr bool has_plain_offset(const Subject& subject) {
  return has_operands(subject) && !has_two_offsets(subject) && !is_swizzle(subject);
}
constexpr bool has_gds_bit(const Subject& subject) {
  return subject.info().has(flag::gds_only) ||
         (subject.target.has(Feature::gds) && !subject.info().has(flag::lds_only));
}
/// Global wave sync keeps its data in the address field.
constexpr bool is_gws(const Subject& subject) {
  return subject.info().has(flag::gds_only) && !subject.has(Place::result);
}
constexpr bool is_not_gws(const Subject& subject) { return !is_gws(subject); }

// clang-format off
struct Ds : FormatOf<Format::ds> {
  static constexpr auto with(Bits op_bits, Bits gds_bit) {
    return table(row({31, 26}, encoding(0b110110)),
                 row(op_bits,  op),
                 row({15, 0},  only_if(has_plain_offset, DsControl<&DsFields::offset>{"offset", Spelling::decimal})),
                 row({15, 0},  only_if(is_swizzle, SwizzleOffset{})),
                 row({7, 0},   only_if(has_two_offsets, DsControl<&DsFields::offset>{"offset0", Spelling::decimal})),
                 row({15, 8},  only_if(has_two_offsets, DsControl<&DsFields::offset1>{"offset1", Spelling::decimal})),
                 row(gds_bit,  only_if(has_gds_bit, DsControl<&DsFields::gds>{"gds"})),
                 row({63, 56}, vgpr("vdst", result)),
                 row({55, 48}, vgpr("data1", data1)),
                 row({47, 40}, only_if(is_not_gws, vgpr("data0", data))),
                 row({39, 32}, only_if(is_gws, vgpr("addr", data))),
                 row({39, 32}, vgpr("addr", address)),
                 accumulates({25}, result | data | data1));
  }
  static constexpr auto layout(From<gfx6> auto) { return with({25, 18}, {17}); }
  static constexpr auto layout(From<gfx8> auto) { return with({24, 17}, {16}); }
  static constexpr auto layout(From<gfx10> auto) { return with({25, 18}, {17}); }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
