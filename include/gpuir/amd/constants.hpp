#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "gpuir/amd/signature.hpp"

// A constant operand is the bits that its slot reads. It travels as an inline constant, which is a code in the source
// field, or as a literal, which is one more word.
namespace gpuir::amd {

namespace detail {
inline constexpr unsigned code_of_zero = 128;         // Then 1 to 64, then -1 to -16.
inline constexpr unsigned code_of_first_float = 240;  // Then the rest of `inline_floats`.
inline constexpr unsigned code_of_literal = 255;

struct InlineFloat {
  const char* text;
  std::uint16_t f16, bf16;
  std::uint32_t f32;
  std::uint64_t f64;

  /// Integer slots of 16 bits get the single-precision pattern, and packed ones get nothing in the high half.
  constexpr std::uint64_t bits(Type type) const {
    if (type == Type::f16 || type == Type::v2f16) return f16;
    if (type == Type::bf16 || type == Type::v2bf16) return bf16;
    return is_64_bit(type) ? f64 : f32;
  }
};

inline constexpr std::array<InlineFloat, 9> inline_floats{{
    {"0.5", 0x3800, 0x3f00, 0x3f000000, 0x3fe0000000000000},
    {"-0.5", 0xb800, 0xbf00, 0xbf000000, 0xbfe0000000000000},
    {"1.0", 0x3c00, 0x3f80, 0x3f800000, 0x3ff0000000000000},
    {"-1.0", 0xbc00, 0xbf80, 0xbf800000, 0xbff0000000000000},
    {"2.0", 0x4000, 0x4000, 0x40000000, 0x4000000000000000},
    {"-2.0", 0xc000, 0xc000, 0xc0000000, 0xc000000000000000},
    {"4.0", 0x4400, 0x4080, 0x40800000, 0x4010000000000000},
    {"-4.0", 0xc400, 0xc080, 0xc0800000, 0xc010000000000000},
    {"0.15915494", 0x3118, 0x3e22, 0x3e22f983, 0x3fc45f306dc9c882},
}};

constexpr unsigned inline_float_count(const Target& target) { return target.has(Feature::inverse_two_pi) ? 9 : 8; }

/// The constant as a signed number of its own size, or of the slot's where that is smaller and holds it.
constexpr std::int64_t signed_value(Operand constant, Type type) {
  if (constant.bytes() == 8) return static_cast<std::int64_t>(constant.bits64());
  if (is_16_bit(type) && constant.bits() <= 0xffff) return static_cast<std::int16_t>(constant.bits());
  return static_cast<std::int32_t>(constant.bits());
}
}  // namespace detail

/// The code that gives `constant` in a slot of `type`. Nothing if it needs a literal, or is forced into one.
/// A 32-bit -16 to 64 also stands for that number in a 64-bit slot.
constexpr std::optional<unsigned> inline_code(Operand constant, Type type, const Target& target) {
  if (constant.kind() != Operand::Kind::constant) return std::nullopt;
  const std::int64_t value = detail::signed_value(constant, type);
  if (value >= -16 && value <= 64) return detail::code_of_zero + static_cast<unsigned>(value < 0 ? 64 - value : value);
  // Most literals end here: of the floats, only 1/(2 pi) has any of its low seven bits set.
  const bool is_round = (constant.bits() & 0x7f) == 0;
  for (unsigned i = is_round ? 0 : 8; i < detail::inline_float_count(target); ++i) {
    if (detail::inline_floats[i].bits(type) == constant.bits64()) return detail::code_of_first_float + i;
  }
  return std::nullopt;
}

constexpr bool is_inline_constant(Operand operand, Type type, const Target& target) {
  return inline_code(operand, type, target).has_value();
}

/// Whether `operand` is a constant that no code gives. `literal_word` says whether a literal does.
constexpr bool needs_literal(Operand operand, Type type, const Target& target) {
  return operand.is_constant() && !is_inline_constant(operand, type, target);
}

/// What a slot of `type` reads from the source code `code`; nothing if that is no inline constant.
constexpr std::optional<Operand> inline_constant(unsigned code, Type type, const Target& target) {
  std::uint64_t bits = 0;
  if (const unsigned n = code - detail::code_of_zero; n <= 80) {
    bits = n <= 64 ? n : std::uint64_t{64} - n;
  } else if (const unsigned i = code - detail::code_of_first_float; i < detail::inline_float_count(target)) {
    bits = detail::inline_floats[i].bits(type);
    if (type == Type::b16) return Operand::constant(static_cast<std::uint32_t>(bits));
  } else {
    return std::nullopt;
  }
  if (is_64_bit(type)) return Operand::constant64(bits);
  return is_16_bit(type) ? Operand::constant(bits & 0xffff, 2) : Operand::constant(static_cast<std::uint32_t>(bits));
}

/// What a slot of `type` reads from a literal: `f64` takes it as its high half, `i64` sign-extends it, and `b64`
/// zero-extends it. A 16-bit slot reads the low half, though the operand keeps the whole word.
constexpr Operand literal_constant(std::uint32_t word, Type type) {
  if (type == Type::f64) return *Operand::constant64(std::uint64_t{word} << 32);
  if (type == Type::i64) return *Operand::constant64(static_cast<std::uint64_t>(static_cast<std::int32_t>(word)));
  return Operand::constant(word, type == Type::b64 ? 8 : is_16_bit(type) && word <= 0xffff ? 2 : 4);
}

/// The literal that gives `constant` in a slot of `type`. Nothing if bits would be lost.
constexpr std::optional<std::uint32_t> literal_word(Operand constant, Type type) {
  const auto word = static_cast<std::uint32_t>(constant.bits64() >> (type == Type::f64 ? 32 : 0));
  if (literal_constant(word, type).bits64() != constant.bits64()) return std::nullopt;
  const bool fits_16_bits = word <= 0xffff || word >= 0xffff8000;
  if (is_16_bit(type) && !fits_16_bits && constant.kind() != Operand::Kind::literal) return std::nullopt;
  return word;
}

}  // namespace gpuir::amd
