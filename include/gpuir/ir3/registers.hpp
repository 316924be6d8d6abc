#pragma once

// The operands of Adreno instructions. A `Register` is a byte address, so that halves overlap the full registers as
// they do in the chip: `hr0.y` is bytes 2 and 3 of `r0.x`. A *number* is what an instruction's bits hold, `4 * n + c`.

#include <array>
#include <cstdint>
#include <optional>

#include "gpuir/core/operand.hpp"

namespace gpuir::ir3 {

/// A file of halves overlaps the first half of its file of full registers.
namespace file {
inline constexpr RegisterFile full{0};         ///< `r0.x` to `r47.w`, for each fiber.
inline constexpr RegisterFile half{1};         ///< `hr0.x` to `hr47.w`.
inline constexpr RegisterFile shared{2};       ///< `r48.x` to `r55.w`, for each wave.
inline constexpr RegisterFile shared_half{3};  ///< `hr48.x` to `hr55.w`.
inline constexpr RegisterFile predicate{4};    ///< `p0.x` to `p0.w`.
inline constexpr RegisterFile address{5};      ///< `a0.x` and `a1.x`.
inline constexpr RegisterFile other{6};        ///< `r63.x`, which drops a result, and the numbers with no known use.
inline constexpr RegisterFile other_half{7};   ///< Those, and the predicates, when an instruction takes them as halves.
}  // namespace file

constexpr RegisterClass full_class(unsigned n = 1) { return {file::full, static_cast<std::uint8_t>(n * 4)}; }
constexpr RegisterClass half_class(unsigned n = 1) { return {file::half, static_cast<std::uint8_t>(n * 2)}; }
constexpr RegisterClass shared_class(unsigned n = 1) { return {file::shared, static_cast<std::uint8_t>(n * 4)}; }
constexpr RegisterClass shared_half_class(unsigned n = 1) {
  return {file::shared_half, static_cast<std::uint8_t>(n * 2)};
}
inline constexpr RegisterClass predicate_class{file::predicate, 4};
inline constexpr RegisterClass address_class{file::address, 2};

namespace reg {
inline constexpr unsigned general_count = 192;
inline constexpr unsigned first_shared = 192;
inline constexpr unsigned shared_count = 32;
inline constexpr unsigned first_predicate = 248;
inline constexpr unsigned predicate_count = 4;
inline constexpr unsigned count = 256;

/// The full register with a number.
constexpr Register full(unsigned number) { return Register::at(number); }
/// The half register with a number.
constexpr Register half(unsigned number) {
  if (number >= first_shared + shared_count) return Register::at(number);
  const unsigned first = number < first_shared ? 0 : first_shared;
  return Register::at(first + (number - first) / 2, number % 2 * 2);
}
constexpr Register shared(unsigned n) { return Register::at(first_shared + n); }
constexpr Register predicate(unsigned component) { return Register::at(first_predicate + component); }
inline constexpr Register a0 = Register::at(244);
inline constexpr Register a1 = Register::at(245);
inline constexpr Register null = Register::at(252);
}  // namespace reg

constexpr RegisterFile file_of(Register r, bool half = false) {
  if (r.index() < reg::first_shared) return half ? file::half : file::full;
  if (r.index() < reg::first_shared + reg::shared_count) return half ? file::shared_half : file::shared;
  if (half) return r == reg::a0 || r == reg::a1 ? file::address : file::other_half;
  return r.index() - reg::first_predicate < reg::predicate_count ? file::predicate : file::other;
}

/// The number that names `r` at one width, if there is any.
constexpr std::optional<unsigned> number_of(Register r, bool half) {
  unsigned number = r.index();
  if (half && number < reg::first_shared + reg::shared_count) {
    const unsigned first = number < reg::first_shared ? 0 : reg::first_shared;
    number = first + (r.address - first * 4U) / 2;
  }
  if (number >= reg::count || (half ? reg::half(number) : reg::full(number)) != r) return std::nullopt;
  return number;
}

/// `components` physical registers of one width, from a number on.
constexpr Operand physical(unsigned number, bool half = false, unsigned components = 1) {
  const Register first = half ? reg::half(number) : reg::full(number);
  return Operand::physical(first, {file_of(first, half), static_cast<std::uint8_t>(components * (half ? 2 : 4))});
}

/// Whether this is a register, virtual or physical.
constexpr bool is_register(Operand operand) { return operand.is_value() || operand.is_physical(); }

constexpr bool is_shared(Operand operand) { return operand.is_in(file::shared) || operand.is_in(file::shared_half); }
/// Whether this is a full or half register of each fiber.
constexpr bool is_general(Operand operand) { return operand.is_in(file::full) || operand.is_in(file::half); }
constexpr bool is_half(RegisterFile register_file) { return static_cast<unsigned>(register_file) % 2 == 1; }
/// Of any operand: a register, a vector of them, a const or an immediate.
constexpr bool is_half(Operand operand) {
  return is_register(operand) || operand.is_undefined() ? is_half(operand.file()) : operand.bytes() == 2;
}
constexpr unsigned components(Operand operand) { return operand.bytes() / (is_half(operand) ? 2 : 4); }

/// Bits of `Operand::modifiers`.
namespace modifier {
inline constexpr unsigned neg = 1;        ///< Bitwise not in a `.b` operation, and `!` on a predicate.
inline constexpr unsigned abs = 2;        ///< Applies before `neg`.
inline constexpr unsigned increment = 4;  ///< `(r)`: each repeat reads the next component.
inline constexpr unsigned last = 8;       ///< `(last)`: a hint that nothing reads the register again.
}  // namespace modifier

// Consts and relative operands are `Operand::special`: two bits for the kind, over a number or a 16-bit offset.
namespace detail {
inline constexpr std::uint32_t const_bit = 1U << 16;
inline constexpr std::uint32_t relative_bit = 1U << 17;
}  // namespace detail

inline constexpr unsigned const_count = 2048;  ///< In components.

/// `c<n>.<c>`, by its number. A half const is the whole 32-bit one, narrowed.
constexpr Operand const_operand(unsigned number, bool half = false) {
  return Operand::special(detail::const_bit | (number < 0xffff ? number : 0xffff), half ? 2 : 4);
}
/// `r<a0.x + offset>`. It reads `a0.x`, which is not among the instruction's slots.
constexpr Operand relative_register(std::int16_t offset, bool half = false) {
  return Operand::special(detail::relative_bit | static_cast<std::uint16_t>(offset), half ? 2 : 4);
}
/// `c<a0.x + offset>`.
constexpr Operand relative_const(std::int16_t offset, bool half = false) {
  return Operand::special(detail::relative_bit | detail::const_bit | static_cast<std::uint16_t>(offset), half ? 2 : 4);
}

/// Relative or not.
constexpr bool is_const(Operand operand) {
  return operand.is_special() && (operand.special_number() & detail::const_bit) != 0;
}
/// A register or a const.
constexpr bool is_relative(Operand operand) {
  return operand.is_special() && (operand.special_number() & detail::relative_bit) != 0;
}
constexpr unsigned const_number(Operand operand) { return operand.special_number() & 0xffff; }
constexpr int relative_offset(Operand operand) { return static_cast<std::int16_t>(operand.special_number() & 0xffff); }

/// An immediate holds the bits that the operation sees, before its modifiers; test it with `is_constant`.
///
/// In categories 2 and 4 a float operation takes it from `float_table` and any other as a small integer. Decoded code
/// that does it the other way round, which is not legal, has `Operand::Kind::literal`.
constexpr Operand immediate(std::uint32_t bits, bool half = false) {
  return half ? Operand::constant(bits & 0xffff, 2) : Operand::constant(bits);
}
/// An immediate, sign-extended from its width.
constexpr std::int32_t signed_value(Operand operand) {
  return operand.bytes() == 2 ? static_cast<std::int16_t>(operand.bits()) : static_cast<std::int32_t>(operand.bits());
}

struct TableFloat {
  const char* text;
  std::uint32_t f32;
  std::uint16_t f16;
};

/// The only float immediates of categories 2 and 4.
inline constexpr std::array<TableFloat, 12> float_table{{
    {"0.0", 0x00000000, 0x0000},
    {"0.5", 0x3f000000, 0x3800},
    {"1.0", 0x3f800000, 0x3c00},
    {"2.0", 0x40000000, 0x4000},
    {"e", 0x402df854, 0x4170},
    {"pi", 0x40490fdb, 0x4248},
    {"1/pi", 0x3ea2f983, 0x3518},
    {"1/log2(e)", 0x3f317218, 0x398c},
    {"log2(e)", 0x3fb8aa3b, 0x3dc5},
    {"1/log2(10)", 0x3e9a209b, 0x34d1},
    {"log2(10)", 0x40549a78, 0x42a5},
    {"4.0", 0x40800000, 0x4400},
}};

/// Where an immediate is in `float_table`.
constexpr std::optional<unsigned> float_index(Operand operand) {
  for (unsigned i = 0; i < float_table.size(); ++i) {
    if (operand.bits() == (operand.bytes() == 2 ? float_table[i].f16 : float_table[i].f32)) return i;
  }
  return std::nullopt;
}

}  // namespace gpuir::ir3
