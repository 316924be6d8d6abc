#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "gpuir/amd/target.hpp"

// The `format` of MTBUF instructions.
namespace gpuir::amd {

/// The bits of each component, as the manuals order them.
enum class DataFormat : std::uint8_t {
  invalid,
  b8,
  b16,
  b8_8,
  b32,
  b16_16,
  b10_11_11,
  b11_11_10,
  b10_10_10_2,
  b2_10_10_10,
  b8_8_8_8,
  b32_32,
  b16_16_16_16,
  b32_32_32,
  b32_32_32_32,
};

enum class NumberFormat : std::uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, snorm_ogl, floating };

struct BufferFormat {
  DataFormat data = DataFormat::b8;
  NumberFormat number = NumberFormat::unorm;
  friend constexpr bool operator==(BufferFormat, BufferFormat) = default;
};

namespace detail {

/// From GFX10 on, the formats that exist are numbered in order. This has a bit for each number format of `data`.
constexpr unsigned number_formats_of(DataFormat data, Generation generation) {
  using enum DataFormat;
  constexpr unsigned fixed = 0b0011'1111;
  constexpr unsigned floating = 0b1000'0000;
  switch (data) {
    case invalid: return 1;
    case b8:
    case b8_8:
    case b8_8_8_8:
    case b2_10_10_10: return fixed;
    case b16:
    case b16_16:
    case b16_16_16_16: return fixed | floating;
    case b10_11_11:
    case b11_11_10: return generation >= Generation::gfx11 ? floating : fixed | floating;
    case b10_10_10_2: return generation >= Generation::gfx11 ? 0b0011'0011 : fixed;
    default: return 0b0011'0000 | floating;
  }
}

}  // namespace detail

/// Nothing if `field` names no format on the target.
constexpr std::optional<BufferFormat> unpack_buffer_format(unsigned field, const Target& target) {
  if (target.generation < Generation::gfx10) {
    if (field > 127) return std::nullopt;
    return BufferFormat{static_cast<DataFormat>(field % 16), static_cast<NumberFormat>(field / 16)};
  }
  for (unsigned i = 0; i <= static_cast<unsigned>(DataFormat::b32_32_32_32); ++i) {
    const auto data = static_cast<DataFormat>(i);
    for (unsigned number = 0; number < 8; ++number) {
      if ((detail::number_formats_of(data, target.generation) >> number & 1) != 0 && field-- == 0) {
        return BufferFormat{data, static_cast<NumberFormat>(number)};
      }
    }
  }
  return std::nullopt;
}

/// The value of `BufferFields::format`; nothing if the target lacks the combination.
constexpr std::optional<std::uint8_t> pack_buffer_format(BufferFormat format, const Target& target) {
  const auto number = static_cast<unsigned>(format.number);
  if (target.generation < Generation::gfx10)
    return static_cast<std::uint8_t>(static_cast<unsigned>(format.data) + 16 * number);
  const unsigned own = detail::number_formats_of(format.data, target.generation);
  if (format.data > DataFormat::b32_32_32_32 || (own >> number & 1) == 0) return std::nullopt;
  int field = std::popcount(own & ((1U << number) - 1));
  for (unsigned i = 0; i < static_cast<unsigned>(format.data); ++i) {
    field += std::popcount(detail::number_formats_of(static_cast<DataFormat>(i), target.generation));
  }
  return static_cast<std::uint8_t>(field);
}

}  // namespace gpuir::amd
