#pragma once

#include <cstddef>
#include <cstdint>

#include "gpuir/ir3/target.hpp"

namespace gpuir::ir3 {

/// Opcodes with one layout of bits and one shape of text, in the order of their categories.
// clang-format off
enum class Format : std::uint8_t {
  flow, branch1, branch2, brac, brax, jump, kill, getlast,
  mov, swz, gat, sct, movmsk,
  alu1, alu2, compare, bary, flat,
  alu3, shift3, dot, wmm,
  special,
  texture, tcinv, broadcast, quad,
  ldg, ldg_a, ldg_k, local_load, ldlv, stg, stg_a, local_store, stc, stsc, resinfo, atomic_l, atomic_g,
  ldib, stib, atomic_b, resinfo_b, ldc, ldc_k, identity,
  barrier, cache, alias,
  pseudo,
};
// clang-format on

/// The values are those of bits 63:61.
enum class Category : std::uint8_t { flow, move, alu2, alu3, special, texture, memory, barrier, pseudo };

constexpr Category category_of(Format format) {
  unsigned category = 0;
  for (const Format first : {Format::mov, Format::alu1, Format::alu3, Format::special, Format::texture, Format::ldg,
                             Format::barrier, Format::pseudo}) {
    category += format >= first ? 1 : 0;
  }
  return static_cast<Category>(category);
}

/// Bits of `OpcodeInfo::flags`.
namespace flag {
using Flags = std::uint32_t;
inline constexpr Flags plain = 0;
inline constexpr Flags commutative = 1U << 0;   ///< In its first two operands.
inline constexpr Flags side_effects = 1U << 1;  ///< Does something that neither its slots nor another flag show.
inline constexpr Flags branch = 1U << 2;        ///< Its last operand is a target.
inline constexpr Flags conditional = 1U << 3;   ///< A branch that may fall through.
inline constexpr Flags ends_program = 1U << 4;
inline constexpr Flags load = 1U << 5;
inline constexpr Flags store = 1U << 6;
inline constexpr Flags atomic = 1U << 7;  ///< Reads and writes memory; has neither `load` nor `store`.
inline constexpr Flags writes_consts = 1U << 8;
inline constexpr Flags cross_lane = 1U << 9;  ///< Depends on other fibers.
inline constexpr Flags floating = 1U << 10;   ///< Its sources are floats.
inline constexpr Flags signs = 1U << 11;      ///< Its sources are signed integers.
inline constexpr Flags bitwise = 1U << 12;    ///< `(neg)` on a source is bitwise not.
inline constexpr Flags compare = 1U << 13;
inline constexpr Flags half_sources = 1U << 14;  ///< In `Format::alu3`, where the opcode fixes the width.
inline constexpr Flags multiply_add = 1U << 15;  ///< Reads its third source two slots late.
inline constexpr Flags varying = 1U << 16;       ///< Reads a varying.
inline constexpr Flags sampler = 1U << 17;       ///< Names a sampler.
inline constexpr Flags texture = 1U << 18;       ///< Names a texture.
inline constexpr Flags no_source = 1U << 19;     ///< Category 5 with no source 1.
inline constexpr Flags two_sources = 1U << 20;   ///< Category 5 with a source 2 even without `.o`.
inline constexpr Flags uncertain = 1U << 21;     ///< Its encoding is known, but not what it does.
}  // namespace flag

/// Named as in the text, with `_` for `.`.
enum class Opcode : std::uint16_t {
#define GPUIR_OP(name, ...) name,
#include "gpuir/ir3/opcodes.inc"
};

/// One row of the table.
struct OpcodeInfo {
  const char* name;
  Format format;
  Category category;
  std::uint16_t number;  ///< What tells it from the others of its format.
  std::uint8_t definition_count;
  std::uint8_t operand_count;
  Feature feature;
  flag::Flags flags;

  /// Whether it has any of `mask`.
  constexpr bool has(flag::Flags mask) const { return (flags & mask) != 0; }
};

namespace detail::opcodes {
using namespace flag;  // NOLINT(google-build-using-namespace): the table names them bare.
inline constexpr OpcodeInfo table[] = {
// NOLINT(modernize-avoid-c-arrays): std::array slows constant evaluation.
#define GPUIR_OP(name, text, format, number, definitions, operands, feature, flags) \
  {text, Format::format, category_of(Format::format), number, definitions, operands, Feature::feature, flags},
#include "gpuir/ir3/opcodes.inc"
};
}  // namespace detail::opcodes

inline constexpr std::size_t opcode_count = sizeof(detail::opcodes::table) / sizeof(OpcodeInfo);

constexpr const OpcodeInfo& info(Opcode opcode) { return detail::opcodes::table[static_cast<std::size_t>(opcode)]; }
constexpr Category category(Opcode opcode) { return info(opcode).category; }
constexpr bool is_pseudo(Opcode opcode) { return category(opcode) == Category::pseudo; }
/// Categories 1 to 3, whose results are ready after a fixed number of slots.
constexpr bool is_alu(Opcode opcode) {
  return category(opcode) >= Category::move && category(opcode) <= Category::alu3;
}
constexpr bool exists(Opcode opcode, const Target& target) { return target.has(info(opcode).feature); }

/// Whether it must stay although nothing reads what it defines.
constexpr bool has_side_effects(Opcode opcode) {
  return info(opcode).has(flag::side_effects | flag::branch | flag::ends_program | flag::store | flag::atomic |
                          flag::writes_consts);
}

}  // namespace gpuir::ir3
