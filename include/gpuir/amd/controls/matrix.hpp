#pragma once

#include <cstdint>

namespace gpuir::amd {

/// The element type of a factor of the `f8f6f4` MFMAs: A's goes in `cbsz`, and B's in `blgp`.
namespace matrix_format {
inline constexpr std::uint8_t fp8 = 0;
inline constexpr std::uint8_t bf8 = 1;
inline constexpr std::uint8_t fp6 = 2;
inline constexpr std::uint8_t bf6 = 3;
inline constexpr std::uint8_t fp4 = 4;

/// The registers that a factor of this type takes.
constexpr unsigned dwords(unsigned format) { return format == fp4 ? 4 : format == fp6 || format == bf6 ? 6 : 8; }
}  // namespace matrix_format

}  // namespace gpuir::amd
