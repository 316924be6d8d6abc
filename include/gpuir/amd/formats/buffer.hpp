#pragma once

#include "gpuir/amd/formats/vmem.hpp"

namespace gpuir::amd::detail::codec {

template <auto Name>
using BufferControl = Control<&Fields::buffer, Name>;

/// MTBUF's format, which is written by name.
struct BufferFormatField : BufferControl<&BufferFields::format> {
  constexpr BufferFormatField() : Control{"format", hidden} {}
};

/// `vaddr`. The flags decide its size and that of the data, so it is the last row.
struct BufferAddress : Field {};

constexpr void apply(const BufferAddress& /*field*/, Bits bits, Encoding& e) {
  const BufferFields& fields = e.instruction.fields.buffer;
  if (e.uses(Place::address) != (buffer_address_dwords(fields) != 0)) {
    e.fail("it is used if, and only if, idxen, offen or addr64 is set", "vaddr");
  }
  if (e.uses(Place::address)) return apply(vgpr("vaddr", Place::address), bits, e);
  e.written.buffer.unused_address = fields.unused_address;
  e.write(bits, fields.unused_address, "vaddr");
}

[[gnu::noinline]] constexpr void apply(const BufferAddress& /*field*/, Bits bits, Decoding& d) {
  BufferFields& fields = d.result.fields.buffer;
  if (const unsigned dwords = buffer_address_dwords(fields); dwords != 0) {
    d.set(d.index(Place::address), code_of_v0 + d.read(bits));
    d.at(Place::address).dwords = static_cast<std::uint8_t>(dwords);
  } else {
    fields.unused_address = static_cast<std::uint8_t>(d.read(bits));
  }
  for (const Place place : {Place::result, Place::data}) {
    if (!d.has(place)) continue;
    d.at(place).dwords = static_cast<std::uint8_t>(buffer_data_dwords(d.instruction, d.slot(d.index(place)), d.target));
  }
}

/// It has the LDS bit, and its modifier comes before the cache policy.
constexpr bool stores_from_lds(const Subject& subject) {
  return subject.instruction.opcode == Opcode::buffer_store_lds_dword;
}
constexpr bool may_load_to_lds(const Subject& subject) { return !stores_from_lds(subject); }

// clang-format off
struct BufferVocabulary : CacheFields<&Fields::buffer, &BufferFields::cache> {
  static constexpr auto idxen   = only_if(has_slot<Place::address>, BufferControl<&BufferFields::idxen>{"idxen"});
  static constexpr auto offen   = only_if(has_slot<Place::address>, BufferControl<&BufferFields::offen>{"offen"});
  static constexpr auto addr64  = only_if(has_slot<Place::address>, BufferControl<&BufferFields::addr64>{"addr64"});
  static constexpr auto offset  = only_if(has_operands, BufferControl<&BufferFields::offset>{"offset", Spelling::decimal});
  static constexpr auto tfe     = only_if(has_tfe_bit, BufferControl<&BufferFields::tfe>{"tfe"});
  static constexpr auto lds_bit = only_if(may_load_to_lds, LdsBit{});
  static constexpr auto lds     = only_if(may_load_to_lds, LdsModifier{});

  /// The second word, before GFX12, but for its flags.
  static constexpr auto registers() {
    return table(row({63, 56}, operand("soffset", Place::soffset)),
                 row({52, 48}, operand("srsrc", Place::resource, 2)),
                 row({47, 40}, vgpr("vdata", Place::result | Place::data)));
  }
  static constexpr auto ending(Bits tfe_bit) {
    return table(row(tfe_bit,  tfe),
                 row({39, 32}, BufferAddress{}));
  }
  /// GFX12 has one format for both, in which the typed opcodes have the top bit of `op`.
  static constexpr auto vbuffer(bool is_typed, auto format) {
    return table(row({31, 26}, encoding(0b110001)),
                 row({21},     encoding(is_typed ? 1 : 0)),
                 row({20, 14}, op),
                 row({6, 0},   operand("soffset", Place::soffset)),
                 row({49, 41}, operand("rsrc", Place::resource)),
                 row({39, 32}, vgpr("vdata", Place::result | Place::data)),
                 row({61, 55}, format),
                 row({63},     idxen),
                 row({62},     offen),
                 row({95, 72}, offset),
                 row({54, 52}, th),
                 row({51, 50}, scope),
                 row({22},     tfe),
                 row({71, 64}, BufferAddress{}));
  }
};

struct Mubuf : FormatOf<Format::mubuf>, BufferVocabulary {
  static constexpr auto beginning(Bits op_bits) {
    return compose(
             table(row({16},     lds_bit),
                   row({31, 26}, encoding(0b111000)),
                   row(op_bits,  op),
                   row({13},     idxen),
                   row({12},     offen)),
             registers());
  }
  static constexpr auto layout(From<gfx6> auto) {
    return compose(beginning({24, 18}),
             table(row({15},     addr64),
                   row({11, 0},  offset),
                   row({14},     glc),
                   row({54},     slc),
                   row({},       lds)),
             ending({55}));
  }
  static constexpr auto layout(From<gfx8> auto) {
    return compose(beginning({24, 18}),
             table(row({11, 0},  offset),
                   row({16},     only_if(stores_from_lds, Filler{{}, 1})),
                   row({},       only_if(stores_from_lds, LdsModifier{})),
                   accumulates({55}, result | data)),
             gfx9_cache<&Fields::buffer, &BufferFields::cache>({14}, {17}, {15}),
             table(row({},       lds)),
             ending({55}));
  }
  static constexpr auto layout(From<gfx10> auto) {
    return compose(beginning({25, 18}),
             table(row({11, 0},  offset),
                   row({14},     glc),
                   row({54},     slc),
                   row({15},     dlc),
                   row({},       lds)),
             ending({55}));
  }
  static constexpr auto layout(From<gfx11> auto) {
    return compose(registers(),
             table(row({31, 26}, encoding(0b111000)),
                   row({25, 18}, op),
                   row({55},     idxen),
                   row({54},     offen),
                   row({11, 0},  offset),
                   row({14},     glc),
                   row({12},     slc),
                   row({13},     dlc)),
             ending({53}));
  }
  static constexpr auto layout(From<gfx12> auto) { return vbuffer(false, Filler{{}, 1}); }
};

struct Mtbuf : FormatOf<Format::mtbuf>, BufferVocabulary {
  static constexpr auto beginning(Bits op_bits, Bits idxen_bit, Bits offen_bit) {
    return compose(registers(),
             table(row({31, 26},  encoding(0b111010)),
                   row(op_bits,   op),
                   row({25, 19},  BufferFormatField{}),
                   row(idxen_bit, idxen),
                   row(offen_bit, offen)));
  }
  static constexpr auto layout(From<gfx6> auto) {
    return compose(beginning({18, 16}, {13}, {12}),
             table(row({15},     addr64),
                   row({11, 0},  offset),
                   row({14},     glc),
                   row({54},     slc)),
             ending({55}));
  }
  static constexpr auto layout(From<gfx8> auto) {
    return compose(beginning({18, 15}, {13}, {12}),
             table(row({11, 0},  offset),
                   accumulates({55}, result | data)),
             gfx9_cache<&Fields::buffer, &BufferFields::cache>({14}, {54}, {53}),
             ending({55}));
  }
  static constexpr auto layout(From<gfx10> auto) {
    return compose(beginning({18, 16}, {13}, {12}),
             table(row({53},     op_from_bit(3)),
                   row({11, 0},  offset),
                   row({14},     glc),
                   row({54},     slc),
                   row({15},     dlc)),
             ending({55}));
  }
  static constexpr auto layout(From<gfx11> auto) {
    return compose(beginning({18, 15}, {55}, {54}),
             table(row({11, 0},  offset),
                   row({14},     glc),
                   row({12},     slc),
                   row({13},     dlc)),
             ending({53}));
  }
  static constexpr auto layout(From<gfx12> auto) { return vbuffer(true, BufferFormatField{}); }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
