#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "gpuir/amd/opcode.hpp"

namespace gpuir::amd {

/// Which encoding an instruction takes. `base` is `format(opcode, target)`; the encoder never promotes.
enum class Form : std::uint8_t { base, vop3, sdwa, dpp16, dpp8, vop3_dpp16, vop3_dpp8, vopd };

namespace detail {
constexpr bool is_dpp16(Form form) { return form == Form::dpp16 || form == Form::vop3_dpp16; }
constexpr bool is_dpp8(Form form) { return form == Form::dpp8 || form == Form::vop3_dpp8; }
}  // namespace detail

enum class Omod : std::uint8_t { none, mul2, mul4, div2 };

/// The part of a register that SDWA reads or writes.
enum class Select : std::uint8_t { byte0, byte1, byte2, byte3, word0, word1, dword };
/// What SDWA does with the rest of the destination.
enum class Unused : std::uint8_t { pad, sext, preserve };

struct SdwaFields {
  Select dst_sel = Select::dword;
  Unused dst_unused = Unused::pad;
  Select src0_sel = Select::dword;
  Select src1_sel = Select::dword;
  friend constexpr bool operator==(const SdwaFields&, const SdwaFields&) = default;
};

struct DppFields {
  /// DPP16: the 9-bit pattern. DPP8: three bits for each of eight lanes.
  std::uint32_t control = 0;
  std::uint8_t row_mask = 0xf;
  std::uint8_t bank_mask = 0xf;
  bool bound_ctrl = false;
  bool fetch_inactive = false;
  friend constexpr bool operator==(const DppFields&, const DppFields&) = default;
};

/// VOP1, VOP2, VOPC, VOP3 and VOP3P in every form but VOPD. neg, abs and sext are on the operands.
struct ValuFields {
  bool clamp = false;
  Omod omod = Omod::none;
  /// Bit i selects the high half of source i, and bit 3 that of the result, in every form. As in the encoding, it also
  /// holds `byte_sel`, `index_key` and the controls of `v_permlane16_b32`.
  std::uint8_t op_sel = 0;
  /// Packed math: the half of source i that makes the high result. Mixed precision: source i is 16 bits.
  std::uint8_t op_sel_hi = 0;
  SdwaFields sdwa{};
  DppFields dpp{};
  std::uint8_t cbsz = 0;
  std::uint8_t abid = 0;
  std::uint8_t blgp = 0;
  /// The truth table of `v_bitop3_b32`.
  std::uint8_t bitop3 = 0;
  friend constexpr bool operator==(const ValuFields&, const ValuFields&) = default;
};

/// The instruction's own opcode is X. X's definitions come before Y's, and so do its operands.
struct VopdFields {
  Opcode y{};
  friend constexpr bool operator==(const VopdFields&, const VopdFields&) = default;
};

/// Opcodes with `flag::interpolation`: VINTRP and its VOP3 forms, VINTERP and LDSDIR.
struct InterpFields {
  std::uint8_t attribute = 0;
  std::uint8_t channel = 0;
  bool high = false;
  bool clamp = false;
  Omod omod = Omod::none;
  std::uint8_t op_sel = 0;
  std::uint8_t wait_exp = 0;   ///< VINTERP.
  std::uint8_t wait_vdst = 0;  ///< LDSDIR.
  std::uint8_t wait_vsrc = 0;  ///< LDSDIR on GFX12.
  friend constexpr bool operator==(const InterpFields&, const InterpFields&) = default;
};

/// How far a GFX12 access is coherent.
enum class Scope : std::uint8_t { cu, se, device, system };

/// An atomic returns a value if its result slot is used; the encoder then sets `glc`, or bit 0 of `th`, by itself.
struct CachePolicy {
  bool glc = false;  ///< `sc0` from gfx942 on.
  bool slc = false;  ///< `nt` from gfx942 on.
  bool dlc = false;
  bool scc = false;     ///< gfx90a; `sc1` from gfx942 on.
  std::uint8_t th = 0;  ///< GFX12's temporal hint, which with `scope` replaces the flags.
  Scope scope = Scope::cu;
  friend constexpr bool operator==(const CachePolicy&, const CachePolicy&) = default;
};

struct SmemFields {
  /// In bytes on every generation, though GFX6 and GFX7 encode and print dwords.
  std::int32_t offset = 0;
  CachePolicy cache{};
  /// Keeps an encoding that is longer than needed: GFX7's literal, or GFX9's zero offset beside `soffset`.
  bool explicit_offset = false;
  friend constexpr bool operator==(const SmemFields&, const SmemFields&) = default;
};

struct DsFields {
  /// In bytes; the pattern of `ds_swizzle_b32`; or, with `flag::two_offsets`, `offset0` in elements.
  std::int32_t offset = 0;
  std::int32_t offset1 = 0;
  bool gds = false;
  friend constexpr bool operator==(const DsFields&, const DsFields&) = default;
};

/// MUBUF and MTBUF. The address operand holds the index, then the offset, as `idxen` and `offen` ask.
struct BufferFields {
  std::int32_t offset = 0;
  CachePolicy cache{};
  bool offen = false;
  bool idxen = false;
  bool addr64 = false;
  bool tfe = false;
  /// MTBUF: the unified format from GFX10 on, and before that the data format plus 16 times the number format.
  std::uint8_t format = 1;
  /// What the address field holds when the address is `off`. The hardware ignores it.
  std::uint8_t unused_address = 0;
  friend constexpr bool operator==(const BufferFields&, const BufferFields&) = default;
};

/// FLAT, GLOBAL and SCRATCH.
struct FlatFields {
  std::int32_t offset = 0;
  CachePolicy cache{};
  friend constexpr bool operator==(const FlatFields&, const FlatFields&) = default;
};

enum class Dim : std::uint8_t { d1, d2, d3, cube, d1_array, d2_array, d2_msaa, d2_msaa_array };

struct ImageFields {
  CachePolicy cache{};
  std::uint8_t dmask = 0;
  Dim dim = Dim::d1;  ///< From GFX10 on.
  bool da = false;    ///< Before GFX10: the address has an array index.
  bool unorm = false;
  bool r128 = false;
  bool a16 = false;
  bool d16 = false;
  bool tfe = false;
  bool lwe = false;
  friend constexpr bool operator==(const ImageFields&, const ImageFields&) = default;
};

/// A channel is enabled if its operand is used.
struct ExportFields {
  std::uint8_t target = 0;
  bool done = false;
  bool compressed = false;  ///< Channels are halves: operands 0 and 1 name one register, and 2 and 3 another.
  bool valid_mask = false;
  bool row = false;
  friend constexpr bool operator==(const ExportFields&, const ExportFields&) = default;
};

struct NoFields {
  /// The number after `s_endpgm`, which the hardware ignores. No other opcode reads it.
  std::uint16_t end_code = 0;
  friend constexpr bool operator==(const NoFields&, const NoFields&) = default;
};

/// Everything of an instruction that is neither its opcode nor an operand. `fields_kind` names the member in use; to
/// change it, assign a whole union: `fields = {.vopd = {y}}`.
union Fields {
  NoFields none{};
  ValuFields valu;
  VopdFields vopd;
  InterpFields interp;
  SmemFields smem;
  DsFields ds;
  BufferFields buffer;
  FlatFields flat;
  ImageFields image;
  ExportFields exp;
};
static_assert(sizeof(Fields) <= 20);

enum class FieldsKind : std::uint8_t { none, valu, vopd, interp, smem, ds, buffer, flat, image, exp };

namespace detail {
// NOLINTBEGIN(modernize-avoid-c-arrays): std::array slows constant evaluation.
struct FormatFields {
  FieldsKind kinds[format_count]{};
  constexpr FormatFields() {
    using enum FieldsKind;
    for (std::size_t i = 0; i < format_count; ++i) {
      const auto format = static_cast<Format>(i);
      kinds[i] = is_valu(format)          ? valu
                 : is_buffer(format)      ? buffer
                 : is_flat_like(format)   ? flat
                 : format == Format::smem ? smem
                 : format == Format::ds   ? ds
                 : format == Format::mimg ? image
                 : format == Format::exp  ? FieldsKind::exp
                                          : none;
    }
  }
};
inline constexpr FormatFields format_fields;

/// By `FieldsKind`.
inline constexpr Fields blank_fields[] = {{},         {.valu = {}},   {.vopd = {}}, {.interp = {}}, {.smem = {}},
                                          {.ds = {}}, {.buffer = {}}, {.flat = {}}, {.image = {}},  {.exp = {}}};
// NOLINTEND(modernize-avoid-c-arrays)
inline constexpr Fields packed_fields{.valu = {.op_sel_hi = 7}};
inline constexpr Fields gds_fields{.ds = {.gds = true}};

/// `a == b`, which at run time is one comparison of their bytes where that means the same.
template <class Some>
[[gnu::always_inline]] constexpr bool same(const Some& a, const Some& b) {
  if (std::is_constant_evaluated() || !std::has_unique_object_representations_v<Some>) return a == b;
  return __builtin_memcmp(&a, &b, sizeof(Some)) == 0;
}
}  // namespace detail

constexpr FieldsKind fields_kind(Opcode opcode, Form form = Form::base) {
  const OpcodeInfo& row = info(opcode);
  if (form == Form::vopd) return FieldsKind::vopd;
  return row.has(flag::interpolation) ? FieldsKind::interp
                                      : detail::format_fields.kinds[static_cast<std::size_t>(row.format)];
}

/// The fields of an instruction whose text has no modifiers.
constexpr const Fields& default_fields(Opcode opcode) {
  const OpcodeInfo& row = info(opcode);
  // An MFMA with five operands has scales, whose bytes `op_sel_hi` selects.
  if (row.format == Format::vop3p && !row.has(flag::mixed_precision) && row.signature.operand_count != 5) {
    return detail::packed_fields;
  }
  return row.has(flag::gds_only) ? detail::gds_fields
                                 : detail::blank_fields[static_cast<std::size_t>(fields_kind(opcode))];
}

}  // namespace gpuir::amd
