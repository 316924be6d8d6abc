#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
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

/// What each character is worth as a digit of any base up to 36; more for the others.
inline constexpr std::array<std::uint8_t, 256> digit_values = [] {
  std::array<std::uint8_t, 256> table{};
  for (std::uint8_t& value : table) value = UINT8_MAX;
  for (std::uint8_t i = 0; i < 10; ++i) table['0' + i] = i;
  for (std::uint8_t i = 0; i < 26; ++i) table['a' + i] = table['A' + i] = static_cast<std::uint8_t>(10 + i);
  return table;
}();

/// The digits of each number below 256, and in the last byte how many they are.
inline constexpr std::array<std::array<char, 4>, 256> small_decimals = [] {
  std::array<std::array<char, 4>, 256> table{};
  for (unsigned n = 0; n < table.size(); ++n) {
    const unsigned length = n < 10 ? 1 : n < 100 ? 2 : 3;
    for (unsigned i = length, rest = n; i-- > 0; rest /= 10) table[n][i] = static_cast<char>('0' + rest % 10);
    table[n][3] = static_cast<char>(length);
  }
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
      const unsigned digit = detail::digit_values[static_cast<unsigned char>(text_[position_ + length])];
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
  [[gnu::noinline]] std::string& flush() {
    text_.append(buffer_.data(), size_);
    size_ = 0;
    return text_;
  }

  [[gnu::always_inline]] TextWriter& operator<<(char c) {
    *room(1) = c;
    return *this;
  }
  [[gnu::always_inline]] TextWriter& operator<<(std::string_view piece) {
    if (!__builtin_constant_p(piece.size()) || piece.size() > buffer_.size() || piece.empty()) return append(piece);
    std::memcpy(room(piece.size()), piece.data(), piece.size());
    return *this;
  }
  TextWriter& operator<<(unsigned value) {
    return write(longest_unsigned, [value](char* at) { return write_decimal(at, value); });
  }
  TextWriter& operator<<(int value) { return *this << std::int64_t{value}; }
  TextWriter& operator<<(std::int64_t value) {
    if (value >= 0 && value <= UINT32_MAX) return *this << static_cast<unsigned>(value);
    if (value >= 0) return digits<10>(static_cast<std::uint64_t>(value));
    return (*this << '-').digits<10>(0 - static_cast<std::uint64_t>(value));
  }
  TextWriter& operator<<(Hex number) { return (*this << '0' << 'x').digits<16>(number.value); }

  /// Lets `fill` use a few characters, at `most`, from the pointer that it is given. It returns the end of its text.
  template <class Fill>
  [[gnu::always_inline]] TextWriter& write(std::size_t most, Fill fill) {
    if (most > buffer_.size() - size_) [[unlikely]]
      flush();
    size_ = static_cast<std::size_t>(fill(buffer_.data() + size_) - buffer_.data());
    return *this;
  }

  static constexpr std::size_t longest_unsigned = 10;

  /// For `write`. It may overwrite `longest_unsigned` characters.
  [[gnu::always_inline]] static char* write_decimal(char* at, unsigned value) {
    if (value >= detail::small_decimals.size()) return write_large(at, value);
    const std::array<char, 4>& entry = detail::small_decimals[value];
    std::memcpy(at, entry.data(), entry.size());
    return at + entry.back();
  }

 private:
  [[gnu::noinline]] TextWriter& append(std::string_view piece) {
    if (piece.size() > buffer_.size()) {
      flush() += piece;
    } else if (!piece.empty()) {
      std::memcpy(room(piece.size()), piece.data(), piece.size());
    }
    return *this;
  }

  template <unsigned Base>
  static std::size_t digit_count(std::uint64_t value) {
    if (Base == 16) return (static_cast<std::size_t>(std::bit_width(value | 1U)) + 3) / 4;
    std::size_t count = 1;
    for (; value >= Base; value /= Base) ++count;
    return count;
  }

  [[gnu::noinline]] static char* write_large(char* at, unsigned value) {
    char* const end = at + digit_count<10>(value);
    for (char* next = end; next != at; value /= 10) *--next = static_cast<char>('0' + value % 10);
    return end;
  }

  /// Takes `count` characters of the buffer, which must be that large.
  [[gnu::always_inline]] char* room(std::size_t count) {
    if (count > buffer_.size() - size_) [[unlikely]]
      flush();
    size_ += count;
    return buffer_.data() + (size_ - count);
  }

  template <unsigned Base>
  [[gnu::noinline]] TextWriter& digits(std::uint64_t value) {
    const std::size_t length = digit_count<Base>(value);
    char* const first = room(length);
    for (std::size_t i = length; i-- > 0; value /= Base) first[i] = "0123456789abcdef"[value % Base];
    return *this;
  }

  std::string& text_;
  std::size_t size_ = 0;
  std::array<char, 160> buffer_;
};

}  // namespace gpuir
