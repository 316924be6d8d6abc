#pragma once

#include <cstdint>
#include <span>

namespace gpuir {

/// A run of at most 32 bits in an instruction, written as the manuals do: `Bits{high, low}`, or `Bits{bit}`.
///
/// Bit 32 is bit 0 of the second word. A run may cross from one word into the next.
class Bits {
 public:
  /// No bits at all: only zero fits.
  constexpr Bits() = default;
  constexpr Bits(unsigned bit) : Bits(bit, bit) {}
  constexpr Bits(unsigned high, unsigned low)
      : low_(static_cast<std::uint8_t>(low)), width_(static_cast<std::uint8_t>(high - low + 1)) {}

  constexpr unsigned low() const { return low_; }
  constexpr unsigned width() const { return width_; }
  /// The number of words that an instruction needs to hold these bits.
  constexpr unsigned words() const { return (low_ + width_ + 31U) / 32U; }
  constexpr std::uint32_t max() const { return static_cast<std::uint32_t>((std::uint64_t{1} << width_) - 1); }

  constexpr bool fits(std::int64_t value) const { return value >= 0 && value <= std::int64_t{max()}; }
  constexpr bool fits_signed(std::int64_t value) const { return fits(value + (std::int64_t{1} << width_) / 2); }

  constexpr std::uint32_t read(std::uint32_t word) const { return (word >> low_) & max(); }
  [[gnu::always_inline]] constexpr std::uint32_t read(std::span<const std::uint32_t> words) const {
    std::uint64_t window = words[low_ / 32U];
    if (crosses_words()) window |= std::uint64_t{words[low_ / 32U + 1]} << 32;
    return static_cast<std::uint32_t>(window >> (low_ % 32U)) & max();
  }
  constexpr std::int32_t read_signed(std::span<const std::uint32_t> words) const {
    const std::uint32_t sign = max() - max() / 2;
    return static_cast<std::int32_t>((read(words) ^ sign) - sign);
  }

  /// Sets bits that were clear. Writes nothing and returns false if the value does not fit.
  [[nodiscard]] constexpr bool write(std::span<std::uint32_t> words, std::int64_t value) const {
    if (!fits(value)) return false;
    const std::uint64_t window = static_cast<std::uint64_t>(value) << (low_ % 32U);
    words[low_ / 32U] |= static_cast<std::uint32_t>(window);
    if (crosses_words()) words[low_ / 32U + 1] |= static_cast<std::uint32_t>(window >> 32);
    return true;
  }
  [[nodiscard]] constexpr bool write(std::uint32_t& word, std::int64_t value) const {
    if (!fits(value)) return false;
    word |= static_cast<std::uint32_t>(value << low_);
    return true;
  }
  [[nodiscard]] constexpr bool write_signed(std::span<std::uint32_t> words, std::int64_t value) const {
    return fits_signed(value) && write(words, value & max());
  }

  friend constexpr bool operator==(Bits, Bits) = default;

 private:
  constexpr bool crosses_words() const { return low_ % 32U + width_ > 32; }

  std::uint8_t low_ = 0;
  std::uint8_t width_ = 0;
};

}  // namespace gpuir
