#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpuir/core/text.hpp"
#include "gpuir/ssa/names.hpp"

namespace gpuir::ssa::detail {

/// Splits text into lines, and a line into words, quoted strings, `=` and `,`. A comment starts with `;`.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(gpuir::detail::lexical::without_byte_order_mark(text)) {}

  /// Moves to the next line that has a token.
  bool next_line() {
    while (!rest_.empty()) {
      const std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size());
      line_ = rest_.substr(0, end);
      rest_.remove_prefix(end);
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
      ++line_number_;
      position_ = taken_ = 0;
      if (!peek().empty()) return true;
    }
    line_ = {};
    position_ = taken_ = 0;
    return false;
  }

  /// The next token, or "" at the end of the line.
  std::string_view peek() {
    position_ = std::min(line_.find_first_not_of(" \t", position_), line_.size());
    const std::string_view rest = line_.substr(position_);
    if (rest.empty() || rest[0] == ';') return {};
    if (rest[0] == '=' || rest[0] == ',') return rest.substr(0, 1);
    if (rest[0] == '"') return rest.substr(0, std::min(rest.find('"', 1), rest.size() - 1) + 1);
    return rest.substr(0, rest.find_first_of(" \t=,;\""));
  }

  std::string_view take() {
    const std::string_view token = peek();
    taken_ = position_;
    position_ += token.size();
    return token;
  }

  bool accept(std::string_view token) { return peek() == token && !take().empty(); }

  std::uint32_t line() const { return line_number_; }
  /// Where the token that was taken last begins.
  Location location() const {
    return Location::in_text(std::max(line_number_, 1U), static_cast<std::uint32_t>(taken_ + 1));
  }

 private:
  std::string_view rest_;
  std::string_view line_;
  std::size_t position_ = 0;
  std::size_t taken_ = 0;
  std::uint32_t line_number_ = 0;
};

/// The number that is all of `text`. `format` is a base, or nothing.
template <class Number, class... Format>
std::optional<Number> read_number(std::string_view text, Format... format) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, format...);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

/// A decimal or `0x` integer that fits `type` as signed or as unsigned.
inline std::optional<std::uint64_t> read_integer(std::string_view text, Type type) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  const auto magnitude = read_number<std::uint64_t>(text.substr(hex ? 2 : 0), hex ? 16 : 10);
  if (!magnitude || *magnitude > (negative ? sign_bit(type) : all_ones(type))) return std::nullopt;
  return (negative ? -*magnitude : *magnitude) & all_ones(type);
}

template <std::size_t size>
constexpr std::optional<std::uint8_t> find_name(const Names<size>& names, std::string_view word) {
  for (std::size_t i = 0; i < size; ++i) {
    if (!word.empty() && names[i] == word) return static_cast<std::uint8_t>(i);
  }
  return std::nullopt;
}

/// `Type::none` if `text` is not a type.
inline Type read_type(std::string_view text) {
  const std::size_t x = text.find('x');
  const auto scalar = static_cast<Type>(find_name(scalar_names, text.substr(0, x)).value_or(0));
  const unsigned count = x == std::string_view::npos ? 1 : read_number<unsigned>(text.substr(x + 1)).value_or(0);
  return scalar != Type::none && count >= 1 && count <= max_components ? vector_of(scalar, count) : Type::none;
}

inline std::optional<std::uint8_t> read_hex_byte(std::string_view text) {
  return text.size() >= 2 ? read_number<std::uint8_t>(text.substr(0, 2), 16) : std::nullopt;
}

/// The contents of a quoted string, in which a backslash and two hex digits stand for a byte.
inline std::optional<std::string> read_string(std::string_view token) {
  if (token.size() < 2 || token.front() != '"' || token.back() != '"') return std::nullopt;
  std::string text;
  for (std::size_t i = 1; i + 1 < token.size(); ++i) {
    if (token[i] != '\\') {
      text += token[i];
    } else if (const auto byte = read_hex_byte(token.substr(i + 1))) {
      text += static_cast<char>(*byte);
      i += 2;
    } else {
      return std::nullopt;
    }
  }
  return text;
}

}  // namespace gpuir::ssa::detail
