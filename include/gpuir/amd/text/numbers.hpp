#pragma once

#include <bit>
#include <charconv>
#include <cstdint>
#include <optional>

#include "gpuir/amd/constants.hpp"
#include "gpuir/amd/text/state.hpp"

// The text of constant sources. What a number means, and whether it is inline, depends on the slot's type.
namespace gpuir::amd::detail::codec {

/// Nothing if the slot cannot hold the number. A 64-bit slot takes a 32-bit number as the literal word itself.
inline std::optional<Operand> constant_from_integer(std::int64_t value, Type type, const Target& target) {
  const auto word = static_cast<std::uint32_t>(value);
  const bool is_small = value >= -16 && value <= 64;
  if (is_16_bit(type)) {
    if (value < INT16_MIN || value > UINT16_MAX) return std::nullopt;
    if (type != Type::b16 || is_small) return Operand::constant(word & 0xffff, 2);
    const Operand constant = literal_constant(word, type);
    return is_inline_constant(constant, type, target) ? constant.as_literal() : constant;
  }
  if (is_64_bit(type)) {
    const std::optional<Operand> whole = Operand::constant64(static_cast<std::uint64_t>(value));
    if (whole && is_inline_constant(*whole, type, target)) return whole;
    if (value < 0 && type == Type::b64) return std::nullopt;
  }
  if (value < INT32_MIN || value > UINT32_MAX) return std::nullopt;
  const Operand constant = literal_constant(word, type);
  return type == Type::i64 && is_inline_constant(constant, type, target) ? constant.as_literal() : constant;
}

/// Rounds to the nearest float of a smaller format. Nothing if it overflows, or underflows and is not exact.
inline std::optional<std::uint32_t> narrow(double value, int exponent_bits, int fraction_bits) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const auto sign = static_cast<std::uint32_t>(bits >> 63) << (exponent_bits + fraction_bits);
  if (value == 0) return sign;
  const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023 + (1 << (exponent_bits - 1)) - 1;
  const int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
  if (dropped > 53) return std::nullopt;
  const std::uint64_t significand = (bits & ((std::uint64_t{1} << 52) - 1)) | std::uint64_t{1} << 52;
  const std::uint64_t half = std::uint64_t{1} << (dropped - 1);
  const std::uint64_t rounded = (significand + half - 1 + (significand >> dropped & 1)) >> dropped;
  const std::uint64_t magnitude =
      (exponent < 1 ? 0 : static_cast<std::uint64_t>(exponent - 1) << fraction_bits) + rounded;
  const std::uint64_t biased = magnitude >> fraction_bits;
  if (biased >= (1U << exponent_bits) - 1 || (biased == 0 && significand % (2 * half) != 0)) return std::nullopt;
  return sign | static_cast<std::uint32_t>(magnitude);
}

/// Nothing if the slot cannot hold the number. Integer slots of 16 and 64 bits take only the inline ones.
inline std::optional<Operand> constant_from_float(double value, Type type, const Target& target) {
  std::optional<Operand> constant;
  if (is_64_bit(type)) {
    constant = Operand::constant64(std::bit_cast<std::uint64_t>(value));
  } else {
    std::optional<std::uint32_t> bits = narrow(value, 8, 23);
    if (type == Type::f16 || type == Type::v2f16) bits = narrow(value, 5, 10);
    // The hardware's 1/(2 pi) in bfloat16 is cut off, not rounded.
    if (type == Type::bf16 || type == Type::v2bf16) {
      bits = bits == inline_floats.back().f32 ? inline_floats.back().bf16 : narrow(value, 8, 7);
    }
    if (bits) constant = literal_constant(*bits, type);
  }
  if (!constant || is_inline_constant(*constant, type, target)) return constant;
  const bool takes_any = type != Type::b16 && type != Type::b64 && type != Type::i64;
  return takes_any && literal_word(*constant, type) ? constant : std::nullopt;
}

/// A number with a point or an exponent. Does not move if there is none.
inline std::optional<double> parse_float(TextCursor& text) {
  TextCursor ahead = text;
  const bool negative = ahead.accept('-');
  if (!is_digit(ahead.peek(ahead.peek() == '.' ? 1 : 0))) return std::nullopt;
  const bool is_hex = ahead.peek() == '0' && to_lower(ahead.peek(1)) == 'x';
  std::size_t digits = is_hex ? 2 : 0;
  while (digit_values[static_cast<unsigned char>(ahead.peek(digits))] < (is_hex ? 16 : 10)) ++digits;
  if (ahead.peek(digits) != '.' && to_lower(ahead.peek(digits)) != (is_hex ? 'p' : 'e')) return std::nullopt;

  const std::string_view rest = ahead.rest();
  double value = 0;
  const auto [end, problem] = std::from_chars(rest.data() + (is_hex ? 2 : 0), rest.data() + rest.size(), value,
                                              is_hex ? std::chars_format::hex : std::chars_format::general);
  const auto length = static_cast<std::size_t>(end - rest.data());
  if (problem != std::errc{} || is_word_character(ahead.peek(length))) return std::nullopt;
  ahead.advance(length);
  text = ahead;
  return negative ? -value : value;
}

inline const char* what_fits(Type type) {
  if (type == Type::b16) return "the number does not fit a 16-bit integer operand";
  if (is_16_bit(type)) return "the number does not fit a 16-bit float operand";
  if (type == Type::f64) return "a double's literal holds only its high 32 bits, and this number needs more";
  if (type == Type::b64)
    return "this 64-bit operand takes an inline constant, or a literal that is zero-extended from 32 bits";
  if (type == Type::i64)
    return "this 64-bit operand takes an inline constant, or a literal that is sign-extended from 32 bits";
  return "the number does not fit 32 bits";
}

/// A float, an integer expression, or either in `lit(...)`, which forces a literal.
[[gnu::flatten]] inline std::optional<Operand> parse_constant(Parsing& p, Type type, bool primary) {
  const std::size_t start = p.text.position();
  const bool is_forced =
      p.text.peek() == 'l' && p.text.peek(3) == '(' && p.text.accept_word("lit") && p.text.accept('(');
  std::optional<Operand> constant;
  if (const std::optional<double> real = parse_float(p.text)) {
    constant = constant_from_float(*real, type, p.target);
  } else if (const std::optional<Expression> found = p.expression(primary && !is_forced); !found) {
    return std::nullopt;
  } else if (found->deferred) {
    if (p.parsed.deferred != Parsed::Deferred::nothing)
      p.fail_at(start, "only one operand can be an address or be defined later");
    p.parsed.deferred = Parsed::Deferred::literal;
    constant = literal_constant(0, type).as_literal();
  } else if (is_forced && !is_16_bit(type) && found->value >= 0 && found->value <= UINT32_MAX) {
    constant = literal_constant(static_cast<std::uint32_t>(found->value), type);
  } else {
    constant = constant_from_integer(found->value, type, p.target);
    // Bits mean the low half alone, which no inline float gives there.
    if (constant && p.instruction.opcode == Opcode::v_pk_fmac_f16 && p.target.has(Feature::true16) &&
        inline_code(*constant, type, p.target).value_or(0) >= code_of_first_float) {
      constant = constant->as_literal();
    }
  }
  if (!constant) p.fail_at(start, what_fits(type));
  if (p.error || (is_forced && !p.expect(')'))) return std::nullopt;
  return is_forced ? constant->as_literal() : constant;
}

inline void print_inline_constant(TextWriter& out, unsigned code, Type type) {
  if (code < code_of_first_float) {
    const int n = static_cast<int>(code - code_of_zero);
    out << (n <= 64 ? n : 64 - n);
  } else if (code - code_of_first_float + 1 == inline_floats.size() && is_64_bit(type)) {
    out << "0.15915494309189532";
  } else {
    out << inline_floats[code - code_of_first_float].text;
  }
}

/// False for a 16-bit literal with bits in its high half that no number's text gives, which the hardware ignores; and
/// for a double's literal with a modifier, which LLVM prints in a way that it refuses to read.
inline bool has_exact_text(Operand operand, Type type, const Target& target) {
  if (type == Type::f64) return operand.modifiers() == 0 || !needs_literal(operand, type, target);
  if (!operand.is_constant() || !is_16_bit(type) || operand.bits() <= 0xffff) return true;
  if (type != Type::b16) return false;
  return operand.kind() == Operand::Kind::constant || (operand.bits() >= 0xffff8000 && operand.bits() < 0xfffffff0);
}

/// Whether the constant is a literal whose plain number would be read as something else.
inline bool needs_lit(Operand constant, Type type, const Target& target, bool is_k = false) {
  const std::optional<std::uint32_t> word = literal_word(constant, type);
  if (!word || (is_16_bit(type) && *word > 0xffff) || (!is_k && is_inline_constant(constant, type, target))) {
    return false;
  }
  const std::optional<Operand> bare = constant_from_integer(*word, type, target);
  return !bare || (!is_k && is_inline_constant(*bare, type, target));
}

/// Prints text that `parse_constant` turns into the same words, if there is any. The slot of a K always is a literal.
[[gnu::flatten]] inline void print_constant(TextWriter& out, Operand constant, Type type, const Target& target,
                                            bool is_k = false) {
  if (const std::optional<unsigned> code = is_k ? std::nullopt : inline_code(constant, type, target)) {
    return print_inline_constant(out, *code, type);
  }
  const std::optional<std::uint32_t> word = literal_word(constant, type);
  if (!word) {
    out << Hex{constant.bits64()};
  } else if (is_16_bit(type) && !has_exact_text(constant, type, target)) {
    out << Hex{*word & 0xffff};
  } else if (is_16_bit(type) && *word > 0xffff) {
    out << static_cast<int>(*word);
  } else if (!needs_lit(constant, type, target, is_k)) {
    out << Hex{*word};
  } else {
    out << "lit(" << Hex{*word} << ')';
  }
}

}  // namespace gpuir::amd::detail::codec
