#pragma once

#include <cstdint>

namespace gpuir::ir3 {

// The values of these enums are those of the encoding.
enum class Type : std::uint8_t { f16, f32, u16, u32, s16, s32, u8, u8_32 };
enum class Condition : std::uint8_t { lt, le, gt, ge, eq, ne };
enum class Rounding : std::uint8_t { toward_zero, even, pos_infinity, neg_infinity };
/// Where a descriptor's index is: in the instruction, or in a register that all fibers agree on or not.
enum class Mode : std::uint8_t { imm, uniform, nonuniform };
enum class Atomic : std::uint8_t { add, sub, xchg, inc, dec, cmpxchg, min, max, bit_and, bit_or, bit_xor };
enum class AliasScope : std::uint8_t { tex = 0, rt = 3, mem = 4 };

constexpr bool is_float(Type type) { return type <= Type::f32; }
constexpr bool is_signed(Type type) { return type == Type::s16 || type == Type::s32; }
/// Whether it lives in half registers. So does `u8_32`, but only in category 1.
constexpr bool is_half(Type type) { return static_cast<unsigned>(type) % 2 == 0; }
/// Its size in memory.
constexpr unsigned bytes_of(Type type) { return type >= Type::u8 ? 1 : is_half(type) ? 2 : 4; }

/// All of an instruction that is neither its opcode nor an operand. A field that the opcode lacks must keep its
/// default; gpuir/ir3/opcodes.inc says which it has.
struct Fields {
  bool sy = false;   ///< Wait for all texture and memory results.
  bool ss = false;   ///< Wait for all special-function, local-memory and shared-register work.
  bool jp = false;   ///< Fibers may be parked here.
  bool sat = false;  ///< Clamp the result.
  bool ul = false;   ///< The last use of `a0.x`.
  bool ei = false;   ///< The last read of a varying; on an integer add, halve the sum.
  bool eq = false;   ///< End the helper fibers.
  /// `(rptN)`. Each slot names the registers of the first run; the destination and `(r)` sources step on from there.
  std::uint8_t repeat = 0;
  std::uint8_t nop = 0;  ///< `(nopN)`.

  Type type = Type::u32;         ///< Of the destination in category 1, and of the data in categories 5 to 7.
  Type source_type = Type::u32;  ///< Category 1.
  Rounding round = Rounding::toward_zero;
  Condition condition = Condition::lt;
  std::uint8_t width = 0;  ///< In fibers: `.w<N>` of `movmsk` and `brcst.active`.
  bool mixed = false;      ///< `dp2acc`, `dp4acc`: the bytes of the first source are signed.
  bool high = false;       ///< `dp2acc`, `dp4acc`: `.high` rather than `.low`.

  // Category 5.
  std::uint8_t mask = 1;   ///< The components written; bit 0 is `x`.
  bool three_d = false;    ///< `.3d`
  bool array = false;      ///< `.a`
  bool offsets = false;    ///< `.o`
  bool projected = false;  ///< `.p`
  bool shadow = false;     ///< `.s`
  bool vector = false;     ///< `isam.v`
  bool linear = false;     ///< `isam` takes one coordinate, as `isam.v` does. The text has `.1d` when this is clear.

  // Descriptors.
  Mode mode = Mode::imm;
  bool bindless = false;  ///< `.base<N>`
  std::uint8_t base = 0;
  bool a1 = false;  ///< `a1.x`, which is not among the slots, extends the descriptor index or the const destination.

  // Category 6.
  Atomic atomic = Atomic::add;
  bool typed = false;
  std::uint8_t dimensions = 1;
  std::uint8_t component = 0;  ///< `ldc.offset<N>`: the first component read.
  std::uint8_t shift = 0;      ///< Of the index of `ldg.a` and `stg.a`: 2 to 5 on a6xx, none on a7xx.

  // Category 7.
  bool global = false;  ///< `.g`
  bool local = false;   ///< `.l`
  bool reads = false;   ///< `.r`
  bool writes = false;  ///< `.w`
  AliasScope scope = AliasScope::tex;

  std::uint16_t count = 1;        ///< Components moved; vec4 for `ldc.k` and `ldg.k`.
  std::uint16_t first_const = 0;  ///< Where `stc`, `stsc` and `ldg.k` write, in components.
  std::int16_t offset = 0;        ///< Added to the address, in the unit that the opcode has.

  friend constexpr bool operator==(const Fields&, const Fields&) = default;
};

}  // namespace gpuir::ir3
