#pragma once

#include <array>

#include "gpuir/sim/bits.hpp"
#include "gpuir/sim/floats.hpp"
#include "gpuir/sim/image.hpp"

// Conversions between memory and registers, after "Fixed-Point Data Conversions" in the Vulkan specification.
namespace gpuir::sim::detail::image {

/// Red, green, blue and alpha as registers hold them: integers for an integer format, and otherwise the bits of floats.
using Texel = std::array<u32, 4>;

/// The bits of a float, or of a half.
u32 float_bits(double value, bool half = false);

/// One stored component. With `half`, its register has 16 bits.
struct Component {
  unsigned offset;
  unsigned width;
  Numeric numeric;

  [[nodiscard]] bool is_integer() const { return numeric == Numeric::uint || numeric == Numeric::sint; }
  /// Its bits, out of a whole texel's.
  [[nodiscard]] u32 bits_in(const std::array<u32, 4>& words) const {
    return field(words[offset / 32], offset % 32, width);
  }

  [[nodiscard]] double decode(u32 bits) const;
  /// Clamps, and rounds to nearest.
  [[nodiscard]] u32 encode(double value) const;

  [[nodiscard]] u32 load(u32 bits, bool half = false) const;
  [[nodiscard]] u32 store(u32 bits, bool half = false) const;
};

Component component_of(const TexelFormat& format, unsigned index);
unsigned component_count(const TexelFormat& format);

/// The format as seen through a swizzle of its red, green, blue and alpha.
TexelFormat swizzled(TexelFormat format, const Picks& swizzle);

/// The channels of the format from the values of its stored components, and those values as a register's bits.
std::array<double, 4> pick_channels(const TexelFormat& format, const std::array<double, 4>& components);
Texel to_texel(const TexelFormat& format, const std::array<double, 4>& channels);

std::array<double, 4> decode_components(const TexelFormat& format, const u8* bytes);

/// A null `bytes` stands for zeros.
Texel load(const TexelFormat& format, const u8* bytes);
/// Leaves alone the channels that have no bit in `mask`.
void store(const TexelFormat& format, const Texel& texel, u8* bytes, unsigned mask = 15);
/// A bit for each channel that `store` takes.
unsigned stored_channels(const TexelFormat& format);

template <class T>
constexpr bool passes(CompareOp compare, T reference, T stored) {
  if (reference < stored || reference > stored || reference == stored)
    return bit(static_cast<u64>(compare), reference < stored ? 0 : reference == stored ? 1 : 2);
  return compare == CompareOp::not_equal || compare == CompareOp::always;
}

}  // namespace gpuir::sim::detail::image
