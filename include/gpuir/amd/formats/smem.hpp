#pragma once

#include "gpuir/amd/formats/cache.hpp"

namespace gpuir::amd::detail::codec {

/// Before GFX10 one field is the offset, if the bit `imm` is set, or else `soffset`. GFX6 and GFX7 count dwords, and
/// GFX7 can take them from a literal. GFX9 can have both, and then sets `soe`.
struct SharedOffset : Field {
  Bits imm;
  Bits soe{};
  Bits soffset{};
};

[[gnu::noinline]] constexpr void apply(const SharedOffset& field, Bits bits, Encoding& e) {
  if (!e.has(Place::soffset)) return;
  const Generation generation = e.target.generation;
  const SmemFields& fields = e.instruction.fields.smem;
  e.written.smem.offset = fields.offset;
  e.written.smem.explicit_offset = fields.explicit_offset;
  if (e.uses(Place::soffset)) {
    const std::uint32_t code = e.take(e.index(Place::soffset));
    if (code >= code_of_v0 - 1) return e.fail("the field cannot hold this operand", "soffset");
    if (fields.offset == 0 && !fields.explicit_offset) return e.write(bits, code, "soffset");
    if (generation != Generation::gfx9) return e.fail("there is no room for an offset beside it", "soffset");
    e.write(field.soe, 1, "soe");
    e.write(field.soffset, code, "soffset");
  }
  if (generation < Generation::gfx8 && fields.offset % 4 != 0) return e.fail("it must be a multiple of 4", "offset");
  const std::int64_t value =
      generation < Generation::gfx8 ? static_cast<std::uint32_t>(fields.offset) / 4 : std::int64_t{fields.offset};
  if (generation == Generation::gfx7 && (!bits.fits(value) || fields.explicit_offset)) {
    e.write(bits, code_of_literal, "offset");
    return e.append(static_cast<std::uint32_t>(value));
  }
  e.write(field.imm, 1, "imm");
  if (generation == Generation::gfx9) return e.write_signed(bits, value, "offset");
  e.write(bits, value, "offset");
}

[[gnu::noinline]] constexpr void apply(const SharedOffset& field, Bits bits, Decoding& d) {
  if (!d.has(Place::soffset)) return;
  const Generation generation = d.target.generation;
  SmemFields& fields = d.result.fields.smem;
  const bool has_both = d.read(field.soe) != 0;
  if (has_both) d.set(d.index(Place::soffset), d.read(field.soffset));
  if (d.read(field.imm) != 0) {
    fields.offset =
        generation == Generation::gfx9 ? bits.read_signed(d.words) : static_cast<std::int32_t>(d.read(bits));
    if (generation < Generation::gfx8) fields.offset *= 4;
    fields.explicit_offset = has_both && fields.offset == 0;
  } else if (generation == Generation::gfx7 && d.read(bits) == code_of_literal) {
    const std::uint32_t dwords = d.next_word();
    if (dwords > UINT32_MAX / 4) d.fail("the value is past the 32 bits of a byte offset", "offset");
    fields.offset = static_cast<std::int32_t>(dwords * 4);
    fields.explicit_offset = bits.fits(dwords);
  } else if (!has_both) {
    d.set(d.index(Place::soffset), d.read(bits) & 0xff);
  }
}

// clang-format off
struct Smem : FormatOf<Format::smem>, CacheFields<&Fields::smem, &SmemFields::cache> {
  static constexpr auto sdata = operand("sdata", result | data | immediate);
  static constexpr auto sbase = operand("sbase", base | resource, 1);
  static constexpr auto offset =
      only_if(has_slot<soffset>, Control<&Fields::smem, &SmemFields::offset>{"offset", Spelling::hidden, Spelling::is_signed});

  static constexpr auto layout(From<gfx6> auto) {
    return table(row({31, 27}, encoding(0b11000)),
                 row({26, 22}, op),
                 row({21, 15}, sdata),
                 row({14, 9},  sbase),
                 row({7, 0},   SharedOffset{{}, {8}}));
  }
  static constexpr auto layout(From<gfx8> auto) {
    return table(row({31, 26}, encoding(0b110000)),
                 row({25, 18}, op),
                 row({12, 6},  sdata),
                 row({16},     glc),
                 row({5, 0},   sbase),
                 row({51, 32}, SharedOffset{{}, {17}}));
  }
  static constexpr auto layout(From<gfx9> auto) {
    return table(row({31, 26}, encoding(0b110000)),
                 row({25, 18}, op),
                 row({12, 6},  sdata),
                 row({16},     glc),
                 row({5, 0},   sbase),
                 row({52, 32}, SharedOffset{{}, {17}, {14}, {63, 57}}));
  }
  static constexpr auto layout(From<gfx10> auto) {
    return table(row({31, 26}, encoding(0b111101)),
                 row({25, 18}, op),
                 row({12, 6},  sdata),
                 row({16},     glc),
                 row({14},     dlc),
                 row({5, 0},   sbase),
                 row({63, 57}, operand("soffset", soffset).or_off(125)),
                 row({52, 32}, offset));
  }
  static constexpr auto layout(From<gfx11> auto) {
    return table(row({31, 26}, encoding(0b111101)),
                 row({25, 18}, op),
                 row({12, 6},  sdata),
                 row({14},     glc),
                 row({13},     dlc),
                 row({5, 0},   sbase),
                 row({63, 57}, operand("soffset", soffset).or_off(124)),
                 row({52, 32}, offset));
  }
  static constexpr auto layout(From<gfx12> auto) {
    return table(row({31, 26}, encoding(0b111101)),
                 row({18, 13}, op),
                 row({12, 6},  sdata),
                 row({24, 23}, th),
                 row({22, 21}, scope),
                 row({5, 0},   sbase),
                 row({63, 57}, operand("soffset", soffset).or_off(124)),
                 row({55, 32}, offset));
  }
};
// clang-format on

}  // namespace gpuir::amd::detail::codec
