#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace gpuir::detail::lexical {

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
    if (value >= small_decimals.size()) return write_large(at, value);
    const std::array<char, 4>& entry = small_decimals[value];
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

}  // namespace gpuir::detail::lexical
