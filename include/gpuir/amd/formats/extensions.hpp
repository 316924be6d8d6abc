#pragma once

#include <array>
#include <string_view>

#include "gpuir/amd/controls/dpp.hpp"
#include "gpuir/amd/formats/valu.hpp"

// SDWA and DPP: one more word after a vector ALU format. See `Extended`.
namespace gpuir::amd::detail::codec {

inline constexpr std::array<std::string_view, 7> select_names{"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                                              "WORD_0", "WORD_1", "DWORD"};
inline constexpr std::array<std::string_view, 3> unused_names{"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"};

template <auto Name>
constexpr ValuControl<&ValuFields::sdwa, Name> sdwa_control(std::string_view name,
                                                            std::span<const std::string_view> names = select_names) {
  return {name, Spelling::named, Spelling::always, names};
}

constexpr MarkField sext(Place place) { return {{}, "sext", mark::sext, place}; }
constexpr MarkField is_scalar(Place place) { return {{}, "s", mark::scalar, place}; }

constexpr bool is_compare(const Subject& subject) { return subject.format() == Format::vopc; }
constexpr bool is_not_compare(const Subject& subject) { return !is_compare(subject); }

/// The conversions from 8-bit floats always write whole registers.
constexpr bool selects_result(const Subject& subject) {
  return subject.has(Place::result) && !is_compare(subject) && subject.info().feature != Feature::fp8;
}
constexpr bool fixes_result(const Subject& subject) { return subject.info().feature == Feature::fp8; }

/// The lane mask that an SDWA compare writes: with the top bit set, the register in the others; else `vcc`.
struct SdwaMask : Field {};

constexpr void apply(const SdwaMask& /*field*/, Bits bits, Encoding& e) {
  if (!e.uses(Place::result)) return;
  const std::uint32_t code = e.take(e.index(Place::result));
  if (code != code_of_vcc) e.write(bits, code + 128, "sdst");
}

constexpr void apply(const SdwaMask& /*field*/, Bits bits, Decoding& d) {
  if (d.read(bits) >= 128) d.set(d.index(Place::result), d.read(bits) - 128);
}

// clang-format off
struct Sdwa : FormatOf<Format::pseudo, Form::sdwa> {
  static constexpr auto selects() {
    return table(row({8, 0},   encoding(249)),
                 row({39, 32}, vgpr("src0", src0)),
                 row({42, 40}, only_if(fixes_result, Filler{{}, 6})),
                 row({42, 40}, only_if(selects_result, sdwa_control<&SdwaFields::dst_sel>("dst_sel"))),
                 row({44, 43}, only_if(selects_result, sdwa_control<&SdwaFields::dst_unused>("dst_unused", unused_names))),
                 row({50, 48}, only_if(has_slot<src0>, sdwa_control<&SdwaFields::src0_sel>("src0_sel"))),
                 row({51},     sext(src0)),
                 row({52},     neg(src0)),
                 row({53},     abs(src0)),
                 row({58, 56}, only_if(has_slot<src1>, sdwa_control<&SdwaFields::src1_sel>("src1_sel"))),
                 row({59},     sext(src1)),
                 row({60},     neg(src1)),
                 row({61},     abs(src1)));
  }
  static constexpr auto layout(From<gfx8> auto) { return compose(table(row({45}, clamp)), selects()); }
  static constexpr auto layout(From<gfx9> auto) {
    return compose(table(row({45},     only_if(is_not_compare, clamp)),
                         row({47, 46}, only_if(is_not_compare, omod)),
                         row({47, 40}, only_if(is_compare, SdwaMask{})),
                         row({55},     is_scalar(src0)),
                         row({63},     is_scalar(src1))),
                   selects());
  }
  static constexpr Gone layout(From<gfx11> auto) { return {}; }
};
// clang-format on

template <auto Name>
using DppControl = ValuControl<&ValuFields::dpp, Name>;

/// `row_shl:1`, `quad_perm:[0,1,2,3]` and the like.
struct Dpp16Pattern : DppControl<&DppFields::control> {
  constexpr Dpp16Pattern() : Control{"dpp_ctrl", hidden} {}
};

constexpr void apply(const Dpp16Pattern& field, Bits bits, Decoding& d) {
  if (!dpp::is_pattern(d.read(bits), d.target)) d.fail("the value is reserved", field.name);
  Dpp16Pattern::set(d.result.fields, d.read(bits));
}

/// `dpp8:[0,1,2,3,4,5,6,7]`.
struct Dpp8Pattern : DppControl<&DppFields::control> {
  constexpr Dpp8Pattern() : Control{"dpp8", hidden} {}
};

/// Set by both `bound_ctrl:1` and its older spelling, `bound_ctrl:0`.
struct BoundControl : DppControl<&DppFields::bound_ctrl> {
  constexpr BoundControl() : Control{"bound_ctrl", decimal} {}
};

inline constexpr DppControl<&DppFields::row_mask> row_mask{"row_mask", Spelling::hex, Spelling::always};
inline constexpr DppControl<&DppFields::bank_mask> bank_mask{"bank_mask", Spelling::hex, Spelling::always};
inline constexpr DppControl<&DppFields::fetch_inactive> fetch_inactive{"fi", Spelling::decimal};

/// `Word` is the length of the format that it extends. VOP3 has modifier bits of its own.
// clang-format off
template <unsigned Word>
struct Dpp16 : FormatOf<Format::pseudo, Form::dpp16> {
  static constexpr unsigned at = 32 * Word;

  static constexpr auto controls() {
    return table(row({at - 24, at - 32}, encoding(250)),
                 row({at + 7, at},       vgpr("src0", src0)),
                 row({at + 16, at + 8},  Dpp16Pattern{}),
                 row({at + 31, at + 28}, row_mask),
                 row({at + 27, at + 24}, bank_mask),
                 row({at + 19},          BoundControl{}),
                 row({at + 18},          only_if(target_has<Feature::dpp_row_share>, fetch_inactive)));
  }
  static constexpr auto layout(From<gfx8> auto) {
    if constexpr (Word == 1) {
      return compose(controls(), table(row({52}, neg(src0)),
                                       row({53}, abs(src0)),
                                       row({54}, neg(src1)),
                                       row({55}, abs(src1))));
    } else {
      return controls();
    }
  }
};
// clang-format on

/// The low bits of DPP8's code in `src0`, which is 233, or with `fi` 234.
struct Dpp8FetchInactive : DppControl<&DppFields::fetch_inactive> {
  constexpr Dpp8FetchInactive() : Control{"fi", decimal} {}
};

constexpr void apply(const Dpp8FetchInactive& field, Bits bits, Encoding& e) {
  const std::int64_t value = Dpp8FetchInactive::get(e.instruction.fields);
  Dpp8FetchInactive::set(e.written, value);
  e.write(bits, value + 1, field.name);
}

constexpr void apply(const Dpp8FetchInactive& /*field*/, Bits bits, Decoding& d) {
  Dpp8FetchInactive::set(d.result.fields, d.read(bits) - 1);
}

// clang-format off
template <unsigned Word>
struct Dpp8 : FormatOf<Format::pseudo, Form::dpp8> {
  static constexpr unsigned at = 32 * Word;

  static constexpr auto layout(From<gfx10> auto) {
    return table(row({at - 24, at - 32}, Alternatives{{}, {233, 234}}),
                 row({at + 7, at},       vgpr("src0", src0)),
                 row({at + 31, at + 8},  Dpp8Pattern{}),
                 row({at - 31, at - 32}, Dpp8FetchInactive{}));
  }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
