#pragma once

#include <array>
#include <string_view>

#include "gpuir/amd/formats/vmem.hpp"

namespace gpuir::amd::detail::codec {

template <auto Name>
using ImageControl = Control<&Fields::image, Name>;

inline constexpr std::array<std::string_view, 8> dim_names{"1D",       "2D",       "3D",      "CUBE",
                                                           "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};

/// Written with or without `SQ_RSRC_IMG_`.
struct DimField : ImageControl<&ImageFields::dim> {
  constexpr DimField() : Control{"dim", hidden} {}
};

/// The address operands. The flags decide their sizes and that of the data, so this is the last row.
///
/// Each register number is a byte. The first is in the row's own bits. GFX10 and GFX11 append the others in words that
/// `nsa` counts. GFX12 has room for them after the first, and for a fifth in `fifth`.
struct ImageAddresses : Field {
  Bits nsa{};
  Bits fifth{};

  constexpr Bits bits_of(unsigned part, Bits first) const {
    if (part == 0) return first;
    if (nsa.width() == 0 && part == 4) return fifth;
    const unsigned low = nsa.width() == 0 ? first.low() + 8 * part : 64 + 8 * (part - 1);
    return {low + 7, low};
  }
};

[[gnu::noinline]] constexpr void apply(const ImageAddresses& field, Bits bits, Encoding& e) {
  const std::size_t first = e.index(Place::address);
  const auto count = static_cast<unsigned>(e.instruction.slot_count() - first);
  if (count > image_address_limit(e.instruction.opcode, e.target)) return e.fail("there are too many parts", "vaddr");
  if (field.nsa.width() != 0) {
    const unsigned words = (count + 2) / 4;
    e.write(field.nsa, words, "nsa");
    e.size += words;
  }
  for (unsigned i = 0; i < count; ++i) {
    const std::uint32_t code = e.take(first + i);
    if (code < code_of_v0) return e.fail("the field cannot hold this operand", "vaddr");
    e.write(field.bits_of(i, bits), code - code_of_v0, "vaddr");
  }
}

[[gnu::noinline]] constexpr void apply(const ImageAddresses& field, Bits bits, Decoding& d) {
  for (const Place place : {Place::result, Place::data}) {
    if (d.has(place)) d.at(place).dwords = static_cast<std::uint8_t>(image_data_dwords(d.instruction, d.target));
  }
  const std::size_t first = d.index(Place::address);
  const auto set = [&](unsigned part, unsigned dwords) {
    d.set(first + part, code_of_v0 + d.read(field.bits_of(part, bits)));
    d.slots[first + part].dwords = static_cast<std::uint8_t>(dwords);
  };
  if (!d.target.has(Feature::nsa)) return set(0, shortest_image_address(d.info()));

  const ScatteredAddress address = scattered_address(d.instruction, d.target);
  if (field.nsa.width() != 0) {
    const unsigned words = d.read(field.nsa);
    if (words == 0) return set(0, address.total > 12 ? 16 : address.total);
    if (words != (address.count + 2) / 4) return d.fail("it does not suit the opcode, dim and a16", "nsa");
    d.size += words;
  }
  for (unsigned i = 0; i < address.count; ++i) set(i, address.dwords(i));
  d.result.operand_count += static_cast<std::uint16_t>(address.count - 1);
}

constexpr bool is_ray(const Subject& subject) { return subject.info().has(flag::ray); }
constexpr bool is_not_ray(const Subject& subject) { return !is_ray(subject); }

// clang-format off
struct ImageVocabulary : CacheFields<&Fields::image, &ImageFields::cache> {
  static constexpr auto dmask = only_if(is_not_ray, ImageControl<&ImageFields::dmask>{"dmask", Spelling::hex});
  static constexpr auto dim   = only_if(is_not_ray, DimField{});
  static constexpr auto unorm = only_if(is_not_ray, ImageControl<&ImageFields::unorm>{"unorm"});
  static constexpr auto r128  = only_if(is_not_ray, ImageControl<&ImageFields::r128>{"r128"});
  static constexpr auto tfe   = only_if(has_tfe_bit, ImageControl<&ImageFields::tfe>{"tfe"});
  static constexpr ImageControl<&ImageFields::lwe> lwe{"lwe"};
  static constexpr ImageControl<&ImageFields::da>  da{"da"};
  static constexpr ImageControl<&ImageFields::a16> a16{"a16"};
  static constexpr ImageControl<&ImageFields::d16> d16{"d16"};
  static constexpr auto vdata = vgpr("vdata", Place::result | Place::data);

  /// A ray intersection has no choice of dmask, unorm or r128.
  static constexpr auto for_rays(std::uint32_t value) { return only_if(is_ray, Filler{{}, value}); }
};

/// On GFX12 this is VIMAGE.
struct Mimg : FormatOf<Format::mimg>, ImageVocabulary {
  static constexpr auto beginning(Bits op_bits, Bits sampler_bits) {
    return table(row({31, 26},     encoding(0b111100)),
                 row(op_bits,      op),
                 row({47, 40},     vdata),
                 row({52, 48},     operand("srsrc", resource, 2)),
                 row(sampler_bits, operand("ssamp", sampler, 2)),
                 row({11, 8},      dmask));
  }
  static constexpr auto before_gfx9() {
    return compose(beginning({24, 18}, {57, 53}),
             table(row({12},     unorm),
                   row({13},     glc),
                   row({25},     slc),
                   row({15},     r128),
                   row({16},     tfe),
                   row({17},     lwe),
                   row({14},     da)));
  }
  static constexpr auto layout(From<gfx6> auto) { return compose(before_gfx9(), table(row({39, 32}, ImageAddresses{}))); }
  static constexpr auto layout(From<gfx8> auto) {
    return compose(before_gfx9(),
             table(row({63},     d16),
                   row({39, 32}, ImageAddresses{})));
  }
  static constexpr auto layout(From<gfx9> auto) {
    return compose(beginning({24, 18}, {57, 53}),
             table(row({12},     unorm),
                   row({13},     glc),
                   row({25},     slc),
                   row({7},      only_if(target_has<Feature::cdna2>,
                                         Control<&Fields::image, &ImageFields::cache, &CachePolicy::scc>{"scc"})),
                   row({15},     a16),
                   row({16},     tfe),
                   accumulates({16}, result | data),
                   row({17},     lwe),
                   row({14},     da),
                   row({63},     d16),
                   row({39, 32}, ImageAddresses{})));
  }
  static constexpr auto layout(From<gfx10> auto) {
    return compose(beginning({24, 18}, {57, 53}),
             table(row({0},      op_from_bit(7)),
                   row({5, 3},   dim),
                   row({12},     unorm),
                   row({13},     glc),
                   row({25},     slc),
                   row({7},      dlc),
                   row({15},     r128),
                   row({62},     a16),
                   row({16},     tfe),
                   row({17},     lwe),
                   row({63},     d16),
                   row({15, 8},  for_rays(0b1001'1111)),
                   row({39, 32}, ImageAddresses{{}, {2, 1}})));
  }
  static constexpr auto layout(From<gfx11> auto) {
    return compose(beginning({25, 18}, {62, 58}),
             table(row({4, 2},   dim),
                   row({7},      unorm),
                   row({14},     glc),
                   row({12},     slc),
                   row({13},     dlc),
                   row({15},     r128),
                   row({16},     a16),
                   row({53},     tfe),
                   row({54},     lwe),
                   row({17},     d16),
                   row({15, 7},  for_rays(0b1'0001'1111)),
                   row({39, 32}, ImageAddresses{{}, {0}})));
  }
  static constexpr auto layout(From<gfx12> auto) {
    return table(row({31, 26}, encoding(0b110100)),
                 row({21, 14}, op),
                 row({39, 32}, vdata),
                 row({49, 41}, operand("rsrc", resource)),
                 row({25, 22}, dmask),
                 row({25, 22}, for_rays(0b1111)),
                 row({2, 0},   dim),
                 row({54, 52}, th),
                 row({51, 50}, scope),
                 row({4},      r128),
                 row({4},      for_rays(1)),
                 row({6},      a16),
                 row({55},     tfe),
                 row({5},      d16),
                 row({71, 64}, ImageAddresses{{}, {}, {63, 56}}));
  }
};

struct Vsample : FormatOf<Format::mimg>, ImageVocabulary {
  static constexpr bool takes(Opcode opcode) { return goes_through_sampler(opcode); }

  static constexpr auto layout(From<gfx12> auto) {
    return table(row({31, 26}, encoding(0b111001)),
                 row({21, 14}, op),
                 row({39, 32}, vdata),
                 row({49, 41}, operand("rsrc", resource)),
                 row({63, 55}, operand("samp", sampler)),
                 row({25, 22}, dmask),
                 row({2, 0},   dim),
                 row({13},     unorm),
                 row({54, 52}, th),
                 row({51, 50}, scope),
                 row({4},      r128),
                 row({6},      a16),
                 row({3},      tfe),
                 row({40},     lwe),
                 row({5},      d16),
                 row({71, 64}, ImageAddresses{}));
  }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
