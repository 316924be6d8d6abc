#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpuir {
namespace detail::lexical {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

inline constexpr std::array<bool, 256> word_characters = [] {
  std::array<bool, 256> table{};
  for (char c = '0'; c <= 'z'; ++c) table[static_cast<unsigned char>(c)] = is_letter(c) || is_digit(c) || c == '_';
  return table;
}();

/// What each character is worth as a digit of any base up to 36; more for the others.
inline constexpr std::array<std::uint8_t, 256> digit_values = [] {
  std::array<std::uint8_t, 256> table{};
  for (std::uint8_t& value : table) value = UINT8_MAX;
  for (std::uint8_t i = 0; i < 10; ++i) table['0' + i] = i;
  for (std::uint8_t i = 0; i < 26; ++i) table['a' + i] = table['A' + i] = static_cast<std::uint8_t>(10 + i);
  return table;
}();

[[gnu::always_inline]] constexpr bool is_word_character(char c) {
  return word_characters[static_cast<unsigned char>(c)];
}
constexpr char to_lower(char c) { return is_letter(c) ? static_cast<char>(c | 0x20) : c; }

}  // namespace detail::lexical

/// Reads one line of text from left to right. Between calls it rests on a token, never on a blank.
class TextCursor {
 public:
  constexpr explicit TextCursor(std::string_view text) : text_(text) { advance(0); }

  constexpr bool at_end() const { return position_ == text_.size(); }
  /// A zero past the end.
  [[gnu::always_inline]] constexpr char peek(std::size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }
  constexpr std::string_view rest() const { return {text_.data() + position_, text_.size() - position_}; }
  constexpr std::size_t position() const { return position_; }
  /// Goes back to an earlier `position()`.
  constexpr void rewind(std::size_t position) { position_ = position; }

  /// Skips at most `rest().size()` characters, and the blanks after them.
  [[gnu::always_inline]] constexpr void advance(std::size_t count) {
    position_ += count;
    position_ += peek() == ' ' ? 1U : 0U;
    if (position_ < text_.size() && text_[position_] <= ' ') [[unlikely]]
      skip_blanks();
  }

  [[gnu::always_inline]] constexpr bool accept(char c) {
    if (peek() != c) return false;
    advance(1);
    return true;
  }

  /// The letters, digits and underscores that come next.
  constexpr std::string_view peek_word() const {
    std::size_t length = 0;
    while (detail::lexical::is_word_character(peek(length))) ++length;
    return {text_.data() + position_, length};
  }
  constexpr std::string_view word() {
    const std::string_view found = peek_word();
    advance(found.size());
    return found;
  }
  constexpr bool accept_word(std::string_view expected) {
    if (!rest().starts_with(expected) || detail::lexical::is_word_character(peek(expected.size()))) return false;
    advance(expected.size());
    return true;
  }

  /// An unsigned number as C writes it: decimal, `0x`, `0b` or octal. Does not move if there is none or it overflows.
  constexpr std::optional<std::uint64_t> number() {
    const char prefix = peek() == '0' ? detail::lexical::to_lower(peek(1)) : '\0';
    const unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : detail::lexical::is_digit(prefix) ? 8 : 10;
    const std::size_t first = base == 16 || base == 2 ? 2 : 0;
    std::size_t length = first;
    std::uint64_t value = 0;
    for (; detail::lexical::is_word_character(peek(length)); ++length) {
      const unsigned digit = detail::lexical::digit_values[static_cast<unsigned char>(text_[position_ + length])];
      if (digit >= base) return std::nullopt;
      if (value >> 59 != 0 && value > (UINT64_MAX - digit) / base) return std::nullopt;
      value = value * base + digit;
    }
    if (length == first) return std::nullopt;
    advance(length);
    return value;
  }

 private:
  [[gnu::noinline]] constexpr void skip_blanks() {
    while (peek() == ' ' || peek() == '\t' || peek() == '\r') ++position_;
  }

  std::string_view text_;
  std::size_t position_ = 0;
};

}  // namespace gpuir
