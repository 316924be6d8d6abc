#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "gpuir/amd/opcodes/signatures.hpp"
#include "gpuir/amd/signature.hpp"
#include "gpuir/amd/target.hpp"

namespace gpuir::amd {

/// A family of encodings. GFX12's VBUFFER, VIMAGE, VSAMPLE, VFLAT and VDSDIR go by their older names.
enum class Format : std::uint8_t {
  pseudo,
  sop1,
  sop2,
  sopk,
  sopc,
  sopp,
  vop1,
  vop2,
  vopc,
  vop3,
  vop3p,
  vintrp,
  vinterp,
  smem,
  ldsdir,
  ds,
  mubuf,
  mtbuf,
  mimg,
  flat,
  global,
  scratch,
  exp,
};
inline constexpr std::size_t format_count = static_cast<std::size_t>(Format::exp) + 1;

constexpr bool is_salu(Format format) { return format >= Format::sop1 && format <= Format::sopp; }
constexpr bool is_valu(Format format) { return format >= Format::vop1 && format <= Format::vinterp; }
constexpr bool is_buffer(Format format) { return format == Format::mubuf || format == Format::mtbuf; }
/// FLAT, GLOBAL or SCRATCH.
constexpr bool is_flat_like(Format format) { return format >= Format::flat && format <= Format::scratch; }
/// Buffer, image or flat-like.
constexpr bool is_vmem(Format format) { return format >= Format::mubuf && format <= Format::scratch; }

/// Bits of `OpcodeInfo::flags`.
namespace flag {
using Flags = std::uint64_t;
inline constexpr Flags plain = 0;
inline constexpr Flags commutative = 1ULL << 0;   ///< In its first two operands.
inline constexpr Flags side_effects = 1ULL << 1;  ///< Does something that neither its slots nor another flag show.
inline constexpr Flags branch = 1ULL << 2;        ///< May change the program counter.
inline constexpr Flags conditional = 1ULL << 3;   ///< A branch that may fall through.
inline constexpr Flags ends_program = 1ULL << 4;
inline constexpr Flags load = 1ULL << 5;
inline constexpr Flags store = 1ULL << 6;
inline constexpr Flags atomic = 1ULL << 7;  ///< Reads and writes memory; has neither `load` nor `store`.
inline constexpr Flags transcendental = 1ULL << 8;
inline constexpr Flags cross_lane = 1ULL << 9;  ///< Reads or writes the registers of other lanes.
inline constexpr Flags relative = 1ULL << 10;   ///< `m0` is added to a register number.
inline constexpr Flags matrix = 1ULL << 11;     ///< MFMA, SMFMAC, WMMA or SWMMAC.
inline constexpr Flags dot = 1ULL << 12;
inline constexpr Flags interpolation = 1ULL << 13;  ///< Uses `Fields::interp`.
inline constexpr Flags clamp = 1ULL << 14;          ///< Takes clamp; on integers only with `Feature::integer_clamp`.
inline constexpr Flags omod = 1ULL << 15;
inline constexpr Flags op_sel = 1ULL << 16;   ///< Takes op_sel where it is VOP3 only, even without `Feature::true16`.
inline constexpr Flags no_vop3 = 1ULL << 17;  ///< A VOP1 or VOP2 opcode with no VOP3 form.
inline constexpr Flags no_sdwa = 1ULL << 18;  ///< Has no SDWA form, though its format and sizes would allow one.
inline constexpr Flags no_dpp = 1ULL << 19;   ///< Likewise for DPP.
inline constexpr Flags d16 = 1ULL << 20;      ///< Memory data of 16 bits a component.
inline constexpr Flags two_offsets = 1ULL << 21;  ///< DS with `offset0` and `offset1`.
inline constexpr Flags gds_only = 1ULL << 22;
inline constexpr Flags lds_only = 1ULL << 23;         ///< DS that never takes `gds`.
inline constexpr Flags to_lds = 1ULL << 24;           ///< Moves data between memory and LDS at `m0`.
inline constexpr Flags gather = 1ULL << 25;           ///< An image instruction that returns four texels of one channel.
inline constexpr Flags mixed_precision = 1ULL << 26;  ///< VOP3P whose `op_sel_hi` picks between f32 and f16.
inline constexpr Flags clamp_omod = clamp | omod;

// What an image address holds, in this order.
inline constexpr Flags texel_offset = 1ULL << 32;
inline constexpr Flags bias = 1ULL << 33;
inline constexpr Flags compare = 1ULL << 34;
inline constexpr Flags gradients = 1ULL << 35;
inline constexpr Flags g16 = 1ULL << 36;  ///< The gradients are halves.
inline constexpr Flags coordinates = 1ULL << 37;
inline constexpr Flags lod = 1ULL << 38;  ///< A level of detail, a clamp of it, or a mip level.
inline constexpr Flags ray = 1ULL << 39;  ///< A BVH node and a ray, in place of all those.
}  // namespace flag

/// One operation over all generations, named as GFX11 spells it, or else as its newest generation does.
enum class Opcode : std::uint16_t {
#define GPUIR_OP(name, ...) name,
#include "gpuir/amd/opcodes/all.inc"
};

/// One row of the tables.
struct OpcodeInfo {
  const char* name;
  const Signature& signature;
  flag::Flags flags;
  /// Its shortest format. Some VOP2 opcodes are VOP3 only on some targets: see `format(opcode, target)`.
  Format format;
  /// What a target needs beside a number in its generation's column.
  Feature feature;
  std::uint16_t cells[7];  // NOLINT(modernize-avoid-c-arrays): std::array slows constant evaluation.

  /// Whether it has any of `mask`.
  constexpr bool has(flag::Flags mask) const { return (flags & mask) != 0; }
};

namespace detail {

// A cell is an opcode number, perhaps with these marks. Families add to a cell, so `no` is a bit too.
inline constexpr std::uint16_t no = 0x8000;
inline constexpr std::uint16_t e64 = 0x4000;    // A VOP3 number: this generation has no shorter form.
inline constexpr std::uint16_t moved = 0x2000;  // Later CDNA targets have another number, in `moves`.
// These marks stay in `number`, since they tell two opcodes of one number apart.
inline constexpr std::uint16_t lds = 0x100;     // The instruction's LDS bit is set.
inline constexpr std::uint16_t scaled = 0x100;  // The words of `v_mfma_ld_scale_b32` come first.

struct Move {
  Opcode opcode;
  Feature feature;
  std::uint16_t cell;
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the rows give the length.
inline constexpr Move moves[] = {
#define GPUIR_MOVE(name, feature, cell) {Opcode::name, Feature::feature, cell},
#include "gpuir/amd/opcodes/moves.inc"
#undef GPUIR_MOVE
};

namespace rows {
using namespace flag;
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the rows give the length.
inline constexpr OpcodeInfo table[] = {
#define GPUIR_OP(name, format, signature, flags, feature, ...) \
  {#name, signatures::signature, flags, Format::format, Feature::feature, {__VA_ARGS__}},
#include "gpuir/amd/opcodes/all.inc"
};
}  // namespace rows

constexpr std::size_t column(Generation generation) {
  // A hexadecimal digit for each generation, the oldest last.
  return 0x655443210ULL >> 4 * static_cast<unsigned>(generation) & 0xf;
}

[[gnu::noinline]] constexpr std::uint16_t moved_cell(Opcode opcode, const Target& target, std::uint16_t usual) {
  for (const Move& move : moves) {
    if (move.opcode == opcode && target.has(move.feature)) return move.cell;
  }
  return usual - moved;
}

[[gnu::always_inline]] constexpr std::uint16_t cell(Opcode opcode, const Target& target) {
  const OpcodeInfo& row = rows::table[static_cast<std::size_t>(opcode)];
  const std::uint16_t usual = row.cells[column(target.generation)];
  if ((usual & no) != 0 || !target.has(row.feature)) return no;
  return (usual & moved) == 0 ? usual : moved_cell(opcode, target, usual);
}

/// The format of a row's `Form::base`, where its cell is `cell`.
constexpr Format format_of(const OpcodeInfo& row, std::uint16_t cell) {
  return (cell & e64) != 0 ? Format::vop3 : row.format;
}

}  // namespace detail

inline constexpr std::size_t opcode_count = sizeof(detail::rows::table) / sizeof(OpcodeInfo);

constexpr const OpcodeInfo& info(Opcode opcode) { return detail::rows::table[static_cast<std::size_t>(opcode)]; }
constexpr const Signature& signature(Opcode opcode) { return info(opcode).signature; }
/// The enumerator's name. `mnemonic` in mnemonics.hpp gives a target's own spelling.
constexpr std::string_view name(Opcode opcode) { return info(opcode).name; }
constexpr bool is_pseudo(Opcode opcode) { return info(opcode).format == Format::pseudo; }

/// Whether `target` can encode the opcode; never so for a pseudo opcode.
constexpr bool exists(Opcode opcode, const Target& target) { return detail::cell(opcode, target) != detail::no; }

/// The format of `Form::base` on `target`.
constexpr Format format(Opcode opcode, const Target& target) {
  return detail::format_of(info(opcode), detail::cell(opcode, target));
}

/// Its number within `format(opcode, target)`. The opcode must exist.
constexpr unsigned number(Opcode opcode, const Target& target) {
  return detail::cell(opcode, target) & (detail::moved - 1U);
}

namespace detail {
/// Whether a VOP1 or VOP2 opcode cannot be promoted. GFX9 promotes even the packed sums.
constexpr bool lacks_vop3(Opcode opcode, const Target& target) {
  const bool is_packed_sum = info(opcode).has(flag::dot) || opcode == Opcode::v_pk_fmac_f16;
  return info(opcode).has(flag::no_vop3) && !(is_packed_sum && target.generation == Generation::gfx9);
}
}  // namespace detail

/// Whether an instruction must stay even if nothing reads its definitions.
constexpr bool has_side_effects(Opcode opcode) {
  using namespace flag;
  return info(opcode).has(side_effects | branch | ends_program | store | atomic | to_lds | relative);
}

}  // namespace gpuir::amd
