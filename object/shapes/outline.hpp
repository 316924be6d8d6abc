#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace gpuir::object::detail {

/// The line of an instruction, split into its plain numbers and the rest, such as `v_add_f32 v_, s_, v_`.
///
/// The numbers are those of registers, of constant operands and of offsets. All others stay in the rest.
class Outline {
 public:
  static constexpr std::size_t max_numbers = 8;
  static constexpr std::size_t max_length = 160;

  /// What stands for a number in `key`. Constants that can be inline and those that cannot have different keys.
  enum class Kind : std::uint8_t { single = 1, range, small, small_hex, large, large_hex };

  struct Gap {
    std::uint8_t position;  ///< Of its `Kind` in the key. That of a range is followed by its last minus its first.
    Kind kind;
  };

  /// False for a line that is too long, or has too many numbers.
  bool read(std::string_view line);

  std::string_view key() const { return {key_.data(), key_size_}; }
  std::uint64_t hash() const;
  std::span<const Gap> gaps() const { return {gaps_.data(), count_}; }
  std::span<const std::uint32_t> numbers() const { return {numbers_.data(), count_}; }

  /// Whether a number above 64 might be the bits of an inline constant of some type. Such a number is never taken out.
  static bool could_be_inline(std::uint32_t number);

  /// Appends the line that has `numbers` in the gaps of `key`. `padding` more bytes after the key must be readable.
  static void print(std::string& text, std::string_view key, std::span<const Gap> gaps, const std::uint32_t* numbers);
  static constexpr std::size_t padding = 32;

 private:
  const char* take_number(const char* at);

  std::array<char, max_length + max_numbers + padding> key_{};
  std::size_t key_size_ = 0;
  std::array<Gap, max_numbers> gaps_{};
  std::array<std::uint32_t, max_numbers> numbers_{};
  std::size_t count_ = 0;
};

}  // namespace gpuir::object::detail
