#pragma once

#include "gpuir/amd/formats/vmem.hpp"

namespace gpuir::amd::detail::codec {

/// `saddr`, whose code for `off` moved between generations. It decides the size of the address, and in SCRATCH without
/// an `sve` bit whether there is one, so it follows that row.
struct ScalarAddress : Field {};

constexpr bool has_sve_bit(const Subject& subject) {
  return subject.format() == Format::scratch && subject.target.has(Feature::architected_flat_scratch);
}

inline constexpr std::uint32_t old_code_of_off = 0x7f;

constexpr std::uint32_t code_of_off(const Subject& subject) {
  if (subject.target.has(Feature::null_register)) return subject.target.generation >= Generation::gfx11 ? 0x7c : 0x7d;
  return subject.format() == Format::flat ? 0 : old_code_of_off;
}

[[gnu::noinline]] constexpr void apply(const ScalarAddress& /*field*/, Bits bits, Encoding& e) {
  const bool has_one_address = e.format() == Format::scratch && !has_sve_bit(e);
  if (!e.uses(Place::base)) {
    // GFX10.3 tells by the code that there is no VGPR either.
    const bool has_none = has_one_address && !e.uses(Place::address);
    if (has_none && e.target.generation != Generation::gfx10_3) e.fail("this target needs an address", "saddr");
    return e.write(bits, has_none ? old_code_of_off : code_of_off(e), "saddr");
  }
  const std::uint32_t code = e.take(e.index(Place::base));
  if (e.format() == Format::flat || code == code_of_off(e) || code == old_code_of_off) {
    e.fail("the field cannot hold this operand", "saddr");
  }
  if (has_one_address && e.uses(Place::address)) e.fail("there is no room for a VGPR beside it", "saddr");
  e.write(bits, code, "saddr");
}

[[gnu::noinline]] constexpr void apply(const ScalarAddress& /*field*/, Bits bits, Decoding& d) {
  const std::uint32_t code = d.read(bits);
  if (code == code_of_off(d)) {
    if (d.format() == Format::global && d.has(Place::address)) d.at(Place::address).dwords = 2;
    return;
  }
  if (d.format() == Format::flat || !d.has(Place::base)) return d.fail("it must be off", "saddr");
  if (d.format() == Format::scratch && !has_sve_bit(d)) {
    d.omit(Place::address);
    if (code == old_code_of_off && d.target.generation == Generation::gfx10_3) return;
  }
  d.set(d.index(Place::base), code);
}

/// Whether a scratch address has a VGPR. It follows that row.
struct ScratchVgprEnable : Field {};

constexpr void apply(const ScratchVgprEnable& /*field*/, Bits bits, Encoding& e) {
  if (has_sve_bit(e) && e.uses(Place::address)) e.write(bits, 1, "sve");
}

constexpr void apply(const ScratchVgprEnable& /*field*/, Bits bits, Decoding& d) {
  if (has_sve_bit(d) && d.read(bits) == 0) d.omit(Place::address);
}

// clang-format off
template <Format Segment>
struct FlatLike : FormatOf<Segment>, CacheFields<&Fields::flat, &FlatFields::cache> {
  using enum Generation;
  using enum Place;

  static constexpr bool is_flat = Segment == Format::flat;
  static constexpr auto segment = encoding(is_flat ? 0 : Segment == Format::scratch ? 1 : 2);
  static constexpr auto lds_bit = only_if(target_has<Feature::before_cdna3>, LdsBit{});

  static constexpr auto offset(bool is_signed) {
    const std::uint8_t options = is_signed ? Spelling::is_signed : 0;
    return only_if(has_operands, Control<&Fields::flat, &FlatFields::offset>{"offset", Spelling::decimal, options});
  }
  static constexpr auto registers() {
    return table(row({63, 56}, vgpr("vdst", result)),
                 row({47, 40}, vgpr("data", data)),
                 row({39, 32}, vgpr("addr", address)));
  }

  static constexpr auto layout(From<gfx7> auto) requires is_flat {
    return compose(registers(),
             table(row({31, 26}, encoding(0b110111)),
                   row({24, 18}, op),
                   row({16},     glc),
                   row({17},     slc)));
  }
  static constexpr auto layout(From<gfx9> auto) {
    return compose(
             table(row({13},     lds_bit)),
             registers(),
             table(row({31, 26}, encoding(0b110111)),
                   row({24, 18}, op),
                   row({15, 14}, segment),
                   row({54, 48}, ScalarAddress{}),
                   row({13},     ScratchVgprEnable{}),
                   row({12, 0},  offset(!is_flat)),
                   accumulates({55}, result | data)),
             gfx9_cache<&Fields::flat, &FlatFields::cache>({16}, {17}, {25}),
             table(row({},       LdsModifier{})));
  }
  static constexpr auto layout(From<gfx10> auto) {
    return compose(
             table(row({13},     lds_bit)),
             registers(),
             table(row({31, 26}, encoding(0b110111)),
                   row({24, 18}, op),
                   row({15, 14}, segment),
                   row({54, 48}, ScalarAddress{}),
                   row({11, 0},  offset(!is_flat)),
                   row({16},     glc),
                   row({17},     slc),
                   row({12},     dlc),
                   row({},       LdsModifier{})));
  }
  static constexpr auto layout(From<gfx11> auto) {
    return compose(registers(),
             table(row({31, 26}, encoding(0b110111)),
                   row({24, 18}, op),
                   row({17, 16}, segment),
                   row({54, 48}, ScalarAddress{}),
                   row({55},     ScratchVgprEnable{}),
                   row({12, 0},  offset(!is_flat)),
                   row({14},     glc),
                   row({15},     slc),
                   row({13},     dlc)));
  }
  static constexpr auto layout(From<gfx12> auto) {
    return table(row({31, 26}, encoding(0b111011)),
                 row({25, 24}, segment),
                 row({21, 14}, op),
                 row({39, 32}, vgpr("vdst", result)),
                 row({62, 55}, vgpr("vsrc", data)),
                 row({71, 64}, vgpr("vaddr", address)),
                 row({6, 0},   ScalarAddress{}),
                 row({49},     ScratchVgprEnable{}),
                 row({95, 72}, offset(true)),
                 row({54, 52}, th),
                 row({51, 50}, scope));
  }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
