#pragma once

// Reads the tokens and operands of Mesa's syntax. Letter case does not matter, but for names.

#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "gpuir/core/machine_text/line.hpp"
#include "gpuir/ir3/floats.hpp"
#include "gpuir/ir3/text/syntax.hpp"

namespace gpuir::ir3::detail::text {

using gpuir::detail::machine_text::Line;

/// Gives a meaning to the names in an instruction. Each function starts at the name, and takes it.
class Resolver {
 public:
  virtual ~Resolver() = default;

  virtual Operand label(Line& line) {
    line.fail("expected a distance; there are no labels here");
    return {};
  }
  virtual Value value(Line& line) {
    line.fail("only machine IR text has virtual registers");
    return {};
  }
};

inline bool comes_next(const Line& line, std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (to_lower(line.peek(i)) != text[i]) return false;
  }
  return true;
}

/// Takes `text`, whatever follows it.
inline bool accept_text(Line& line, std::string_view text) {
  if (!comes_next(line, text)) return false;
  line.advance(text.size());
  return true;
}

/// Takes `text`, unless it is only the start of a longer word.
inline bool accept_token(Line& line, std::string_view text) {
  return !(is_letter(text.back()) && is_letter(line.peek(text.size()))) && accept_text(line, text);
}

/// Takes `text`, with any blanks between its characters.
inline void expect_text(Line& line, std::string_view text) {
  for (const char c : text) {
    if (c == ' ' || line.failed() || accept_text(line, {&c, 1})) continue;
    const std::size_t first = text.find_first_not_of(' ');
    line.fail("expected '", text.substr(first, text.find_last_not_of(' ') + 1 - first), "'");
  }
}

/// A decimal or hexadecimal number of at most 32 bits, with or without a minus. Letters may follow it, as in `2d`.
inline std::int64_t read_integer(Line& line) {
  const std::size_t start = line.position();
  const bool negative = line.accept('-');
  const std::size_t prefix = comes_next(line, "0x") ? 2 : 0;
  const std::string_view rest = line.rest();
  std::uint32_t value = 0;
  const auto [end, error] =
      std::from_chars(rest.data() + prefix, rest.data() + rest.size(), value, prefix != 0 ? 16 : 10);
  if (error != std::errc{}) {
    line.fail_at(start, "expected a number of at most 32 bits");
    return 0;
  }
  line.advance(static_cast<std::size_t>(end - rest.data()));
  return negative ? -std::int64_t{value} : value;
}

/// `+12`, `-4`, `+ -4`, or nothing for 0.
inline std::int64_t read_offset(Line& line) { return line.accept('+') || line.peek() == '-' ? read_integer(line) : 0; }

/// `12.z`, as a number below `count`.
inline unsigned read_number(Line& line, unsigned count) {
  const std::size_t start = line.position();
  const std::int64_t index = read_integer(line);
  expect_text(line, ".");
  const std::size_t component = component_letters.find(to_lower(line.peek()));
  if (component == std::string_view::npos || is_word_character(line.peek(1))) line.fail("expected x, y, z or w");
  if (index < 0 || index >= count / 4)
    line.fail_at(start, "the number must be at most ", std::to_string(count / 4 - 1));
  if (line.failed()) return 0;
  line.advance(1);
  return static_cast<unsigned>(index) * 4 + static_cast<unsigned>(component);
}

/// `r2`, `sh1`, `p1`.
inline RegisterClass read_class(Line& line) {
  const std::size_t start = line.position();
  const std::string_view word = line.word();
  const std::string_view letters = word.substr(0, word.find_first_of("0123456789"));
  const std::uint32_t count = gpuir::detail::machine_text::decimal(word.substr(letters.size())).value_or(0);
  for (std::size_t i = 0; i < class_names.size(); ++i) {
    const auto file = static_cast<RegisterFile>(i);
    if (letters != class_names[i] || count == 0 || count > 32) continue;
    return {file, static_cast<std::uint8_t>(count * (is_half(file) ? 2 : 4))};
  }
  line.fail_at(start, "expected a register class: r, h, s, sh, p or a, and 1 to 32 components");
  return {};
}

/// One register, a const or a relative operand; or nothing, without moving, if none comes next.
inline std::optional<Operand> read_place(Line& line) {
  const bool half = comes_next(line, "h");
  const std::size_t skip = half ? 2 : 1;
  const char letter = to_lower(line.peek(skip - 1));
  if ((letter == 'r' || letter == 'c') && line.peek(skip) == '<') {
    line.advance(skip);
    expect_text(line, "<a0.x");
    const std::size_t start = line.position();
    const std::int64_t offset = read_offset(line);
    if (offset < INT16_MIN || offset > INT16_MAX) line.fail_at(start, "the offset is too large");
    expect_text(line, ">");
    return (letter == 'r' ? relative_register : relative_const)(static_cast<std::int16_t>(offset), half);
  }
  if (std::string_view{"rcap"}.find(letter) == std::string_view::npos || !is_digit(line.peek(skip)))
    return std::nullopt;
  line.advance(skip);
  if (letter == 'c') return const_operand(read_number(line, const_count), half);
  if (letter == 'r') return physical(read_number(line, reg::count), half);
  if (letter == 'a' && accept_token(line, "1.x")) return physical(reg::a1.index(), half);
  return physical((letter == 'a' ? reg::a0.index() : reg::first_predicate) + read_number(line, 4), half);
}

/// An immediate as it was written.
struct Number {
  Operand operand;
  bool is_float = false;
};

inline std::optional<Number> read_float(Line& line, bool half) {
  for (const TableFloat& entry : float_table) {
    const std::string_view name = entry.text;
    if (!comes_next(line, name) || line.peek(name.size()) != ')') continue;
    line.advance(name.size());
    return Number{immediate(half ? entry.f16 : entry.f32, half), true};
  }
  const std::string_view rest = line.rest();
  float value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  const std::string_view digits = rest.substr(0, static_cast<std::size_t>(end - rest.data()));
  if (error == std::errc::invalid_argument || digits.find_first_not_of("-0123456789") == std::string_view::npos) {
    return std::nullopt;
  }
  if (error != std::errc{} || (half && std::isfinite(value) && !std::isfinite(from_half(to_half(value))))) {
    line.fail("the float is out of range");
  }
  line.advance(digits.size());
  return Number{immediate(half ? to_half(value) : std::bit_cast<std::uint32_t>(value), half), true};
}

/// `5`, `h(-5)`, `(1.5)` or `h(pi)`. As in Mesa, `(5)` is a float. With `prefer_half`, the `h` may be left out.
inline Number read_immediate(Line& line, bool prefer_half) {
  const bool marked_half = accept_text(line, "h(");
  const bool enclosed = marked_half || line.accept('(');
  const bool half = marked_half || prefer_half;
  const std::size_t start = line.position();
  std::optional<Number> number = read_float(line, half);
  if (!number) {
    if (!is_digit(line.peek()) && line.peek() != '-') line.fail("expected a register, a const or a number");
    const std::int64_t value = read_integer(line);
    const bool fits_half = value >= INT16_MIN && value <= UINT16_MAX;
    if (value < INT32_MIN || (marked_half && !fits_half)) line.fail_at(start, "the number does not fit its width");
    number = Number{immediate(static_cast<std::uint32_t>(value), half && fits_half)};
    if (enclosed && !marked_half) {
      const auto real = static_cast<float>(value);
      number = Number{immediate(half ? to_half(real) : std::bit_cast<std::uint32_t>(real), half), true};
    }
  }
  if (enclosed) expect_text(line, ")");
  return *number;
}

inline unsigned read_modifiers(Line& line) {
  for (unsigned modifiers = 0;;) {
    if (line.accept('!') || accept_text(line, modifier_names[modifier::neg])) {
      if ((modifiers & modifier::neg) != 0) line.fail("an operand is negated only once");
      modifiers |= modifier::neg;
    } else if (accept_text(line, modifier_names[modifier::abs])) {
      modifiers |= modifier::abs;
    } else if (accept_text(line, modifier_names[modifier::neg | modifier::abs])) {
      modifiers |= modifier::neg | modifier::abs;
    } else if (accept_text(line, "(r)")) {
      modifiers |= modifier::increment;
    } else if (accept_text(line, "(last)")) {
      modifiers |= modifier::last;
    } else {
      return modifiers;
    }
  }
}

/// `%name`, with or without `:class` and `@register`, after its `%`.
inline Operand read_value(Line& line, Resolver& resolver) {
  Operand operand = resolver.value(line);
  if (line.accept(':')) read_class(line);
  if (!line.accept('@')) return operand;
  const std::size_t start = line.position();
  const std::optional<Operand> pin = read_place(line);
  if (pin && pin->has_register() && (is_half(*pin) == is_half(operand) || operand.is_in(file::address))) {
    operand.set_register(pin->reg());
  } else {
    line.fail_at(start, "expected a register of the value's width");
  }
  return operand;
}

}  // namespace gpuir::ir3::detail::text
