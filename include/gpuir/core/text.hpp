#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpuir {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

namespace detail {
inline constexpr std::array<bool, 256> word_characters = [] {
  std::array<bool, 256> table{};
  for (char c = '0'; c <= 'z'; ++c) table[static_cast<unsigned char>(c)] = is_letter(c) || is_digit(c) || c == '_';
  return table;
}();
}  // namespace detail

[[gnu::always_inline]] constexpr bool is_word_character(char c) {
  return detail::word_characters[static_cast<unsigned char>(c)];
}
constexpr char to_lower(char c) { return is_letter(c) ? static_cast<char>(c | 0x20) : c; }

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
    if (peek() <= ' ') skip_blanks();
  }

  [[gnu::always_inline]] constexpr bool accept(char c) {
    if (peek() != c) return false;
    advance(1);
    return true;
  }

  /// The letters, digits and underscores that come next.
  constexpr std::string_view peek_word() const {
    std::size_t length = 0;
    while (is_word_character(peek(length))) ++length;
    return {text_.data() + position_, length};
  }
  constexpr std::string_view word() {
    const std::string_view found = peek_word();
    advance(found.size());
    return found;
  }
  constexpr bool accept_word(std::string_view expected) {
    if (!rest().starts_with(expected) || is_word_character(peek(expected.size()))) return false;
    advance(expected.size());
    return true;
  }

  /// An unsigned number as C writes it: decimal, `0x`, `0b` or octal. Does not move if there is none or it overflows.
  constexpr std::optional<std::uint64_t> number() {
    const char prefix = peek() == '0' ? to_lower(peek(1)) : '\0';
    const unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : is_digit(prefix) ? 8 : 10;
    const std::size_t first = base == 16 || base == 2 ? 2 : 0;
    std::size_t length = first;
    std::uint64_t value = 0;
    for (; is_word_character(peek(length)); ++length) {
      const char c = to_lower(peek(length));
      const unsigned digit = is_digit(c) ? static_cast<unsigned>(c - '0') : static_cast<unsigned>(c - 'a') + 10;
      if (c == '_' || digit >= base) return std::nullopt;
      if (value >> 59 != 0 && value > (UINT64_MAX - digit) / base) return std::nullopt;
      value = value * base + digit;
    }
    if (length == first) return std::nullopt;
    advance(length);
    return value;
  }

 private:
  constexpr void skip_blanks() {
    while (peek() == ' ' || peek() == '\t' || peek() == '\r') ++position_;
  }

  std::string_view text_;
  std::size_t position_ = 0;
};

/// Appends to a string through a small buffer, which is far quicker than appending piece by piece.
class TextWriter {
 public:
  /// Prints as `0x1f`.
  struct Hex {
    std::uint64_t value;
  };

  explicit TextWriter(std::string& text) : text_(text) {}
  TextWriter(const TextWriter&) = delete;
  TextWriter& operator=(const TextWriter&) = delete;
  ~TextWriter() { flush(); }

  /// The string, with all that was written so far.
  std::string& flush() {
    text_.append(buffer_.data(), size_);
    size_ = 0;
    return text_;
  }

  TextWriter& operator<<(char c) {
    if (size_ == buffer_.size()) flush();
    buffer_[size_++] = c;
    return *this;
  }
  [[gnu::noinline]] TextWriter& operator<<(std::string_view piece) {
    if (piece.size() > buffer_.size() - size_) {
      flush() += piece;
    } else {
      size_ += piece.copy(buffer_.data() + size_, piece.size());
    }
    return *this;
  }
  TextWriter& operator<<(unsigned value) { return digits<10>(value); }
  TextWriter& operator<<(int value) { return *this << std::int64_t{value}; }
  TextWriter& operator<<(std::int64_t value) {
    if (value >= 0) return digits<10>(static_cast<std::uint64_t>(value));
    return (*this << '-').digits<10>(0 - static_cast<std::uint64_t>(value));
  }
  TextWriter& operator<<(Hex number) { return (*this << '0' << 'x').digits<16>(number.value); }

 private:
  template <unsigned Base>
  [[gnu::noinline]] TextWriter& digits(std::uint64_t value) {
    std::size_t length = 1;
    for (std::uint64_t rest = value; rest >= Base; rest /= Base) ++length;
    if (length > buffer_.size() - size_) flush();
    for (std::size_t i = length; i-- > 0; value /= Base) buffer_[size_ + i] = "0123456789abcdef"[value % Base];
    size_ += length;
    return *this;
  }

  std::string& text_;
  std::size_t size_ = 0;
  std::array<char, 160> buffer_;
};

}  // namespace gpuir
