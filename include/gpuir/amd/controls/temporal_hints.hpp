#pragma once

#include <cstdint>

// The values of `CachePolicy::th`. A pair such as `nt_rt` gives the hint for the near caches, then for the far one.
namespace gpuir::amd::temporal_hint {

// Loads and stores.
inline constexpr std::uint8_t rt = 0;          ///< Regular.
inline constexpr std::uint8_t nt = 1;          ///< Not likely to be used again.
inline constexpr std::uint8_t ht = 2;          ///< High priority.
inline constexpr std::uint8_t last_use = 3;    ///< Loads, below system scope.
inline constexpr std::uint8_t write_back = 3;  ///< Stores, below system scope.
inline constexpr std::uint8_t bypass = 3;      ///< At system scope.
inline constexpr std::uint8_t nt_rt = 4;
inline constexpr std::uint8_t rt_nt = 5;
inline constexpr std::uint8_t nt_ht = 6;
inline constexpr std::uint8_t nt_wb = 7;  ///< Stores.

// Bits, for atomics. Whether one returns is told by its result slot.
inline constexpr std::uint8_t atomic_nt = 2;
inline constexpr std::uint8_t atomic_cascade = 4;

}  // namespace gpuir::amd::temporal_hint
