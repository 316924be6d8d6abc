#pragma once

#include "gpuir/amd/formats/interpolation.hpp"

// The formats that move a shader stage's outputs and inputs: EXP and LDSDIR.
namespace gpuir::amd::detail::codec {

template <auto Name>
using ExportControl = Control<&Fields::exp, Name>;

/// The enable bits, and the second word's four registers. With `compr`, whose row comes first, two channels share each
/// of the first two.
struct ExportChannels : Field {
  static constexpr Bits bits_of(unsigned channel, const Subject& subject) {
    const unsigned low = 32 + 8 * (subject.instruction.fields.exp.compressed ? channel / 2 : channel);
    return {low + 7, low};
  }
};

[[gnu::noinline]] constexpr void apply(const ExportChannels& /*field*/, Bits bits, Encoding& e) {
  const bool is_compressed = e.instruction.fields.exp.compressed;
  for (unsigned i = 0; i < 4; ++i) {
    if (e.uses(Place::data + i)) e.write(Bits{bits.low() + i}, 1, "en");
    if (is_compressed && i % 2 != 0) continue;
    const Places places = is_compressed ? (Place::data + i) | (Place::data + (i + 1)) : Places{Place::data + i};
    apply(vgpr("vsrc", places), ExportChannels::bits_of(i, e), e);
  }
}

[[gnu::noinline]] constexpr void apply(const ExportChannels& /*field*/, Bits bits, Decoding& d) {
  for (unsigned i = 0; i < 4; ++i) {
    if ((d.read(bits) >> i & 1) != 0)
      d.set(d.index(Place::data + i), code_of_v0 + d.read(ExportChannels::bits_of(i, d)));
  }
}

// clang-format off
struct Exp : FormatOf<Format::exp> {
  static constexpr auto with(std::uint32_t bits, auto flags) {
    return compose(
             table(row({31, 26}, encoding(bits)),
                   row({9, 4},   ExportControl<&ExportFields::target>{"target", Spelling::hidden}),
                   row({11},     ExportControl<&ExportFields::done>{"done"})),
             flags,
             table(row({3, 0},   ExportChannels{}),
                   row({63, 32}, Field{})));
  }
  static constexpr auto before_gfx11(std::uint32_t bits) {
    return with(bits, table(row({10}, ExportControl<&ExportFields::compressed>{"compr"}),
                            row({12}, ExportControl<&ExportFields::valid_mask>{"vm"})));
  }
  static constexpr auto layout(From<gfx6> auto) { return before_gfx11(0b111110); }
  static constexpr auto layout(From<gfx8> auto) { return before_gfx11(0b110001); }
  static constexpr auto layout(From<gfx10> auto) { return before_gfx11(0b111110); }
  static constexpr auto layout(From<gfx11> auto) {
    return with(0b111110, table(row({13}, ExportControl<&ExportFields::row>{"row_en"})));
  }
};

constexpr bool loads_parameter(const Subject& subject) { return subject.instruction.opcode == Opcode::lds_param_load; }

struct Ldsdir : FormatOf<Format::ldsdir> {
  static constexpr auto with(std::string_view wait) {
    return table(row({31, 24}, encoding(0b11001110)),
                 row({21, 20}, op),
                 row({19, 16}, InterpControl<&InterpFields::wait_vdst>{wait, Spelling::decimal, Spelling::always}),
                 row({15, 10}, only_if(loads_parameter, attribute)),
                 row({9, 8},   only_if(loads_parameter, channel)),
                 row({7, 0},   vgpr("vdst", result)));
  }
  static constexpr auto layout(From<gfx11> auto) { return with("wait_vdst"); }
  static constexpr auto layout(From<gfx12> auto) {
    return compose(with("wait_va_vdst"),
             table(row({23}, InterpControl<&InterpFields::wait_vsrc>{"wait_vm_vsrc", Spelling::decimal, Spelling::always})));
  }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
