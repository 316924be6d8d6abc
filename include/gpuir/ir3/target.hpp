#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpuir::ir3 {

/// A family of chips with one encoding.
enum class Generation : std::uint8_t { a6xx, a7xx };

enum class Feature : std::uint8_t {
  none,               ///< Every target has it.
  scalar_alu,         ///< ALU instructions with a shared destination, and `ldc.u`.
  buffers16,          ///< 16-bit access to buffers.
  dp2acc,             ///< `dp2acc`.
  dp4acc,             ///< `dp4acc`.
  isam_v,             ///< `isam.v`.
  buffer_offsets,     ///< An immediate offset on `ldib.b` and `stib.b`.
  subgroups,          ///< `getfiberid`, `getlast`, `brcst.active` and `quad_shuffle`.
  early_preamble,     ///< A preamble may run before the shader's waves start.
  bitwise_predicate,  ///< Bit operations can write predicates.
  stsc,               ///< Push constants are copied into consts by `stsc`.
  lock,               ///< `lock` and `unlock`, which end a compute shader.
  ccinv,              ///< `ccinv`, which an acquire beyond the workgroup needs.
  alias,              ///< `alias`.
};

/// One chip.
struct Target {
  std::string_view name;
  Generation generation;
  /// The vec4 registers for each fiber that the waves of one granule share. A 128-fiber wave takes twice its count.
  std::uint8_t register_budget;
  std::uint32_t features;

  static constexpr unsigned wave_granule = 2;
  static constexpr unsigned max_waves = 16;
  static constexpr unsigned max_branch_stack = 64;
  static constexpr unsigned local_bytes = 32 * 1024;
  static constexpr unsigned compute_consts = 256;  ///< In vec4.

  constexpr bool has(Feature feature) const {
    return feature == Feature::none || (features >> static_cast<unsigned>(feature) & 1U) != 0;
  }
};

namespace detail::features {
template <class... Features>
constexpr std::uint32_t set(Features... features) {
  return ((1U << static_cast<unsigned>(features)) | ...);
}
using enum Feature;
inline constexpr std::uint32_t of_a630 = set(bitwise_predicate);
inline constexpr std::uint32_t scalar = of_a630 | set(scalar_alu, buffers16, dp2acc);
inline constexpr std::uint32_t of_a660 = scalar | set(dp4acc, isam_v, buffer_offsets, subgroups);
inline constexpr std::uint32_t of_a650 = scalar | set(early_preamble);
inline constexpr std::uint32_t of_a7xx = of_a660 | set(early_preamble, stsc, lock, ccinv, alias);
}  // namespace detail::features

inline constexpr Target a630{"a630", Generation::a6xx, 96, detail::features::of_a630};
inline constexpr Target a650{"a650", Generation::a6xx, 64, detail::features::of_a650};
inline constexpr Target a660{"a660", Generation::a6xx, 64, detail::features::of_a660};
inline constexpr Target a730{"a730", Generation::a7xx, 96, detail::features::of_a7xx};
inline constexpr Target a740{"a740", Generation::a7xx, 96, detail::features::of_a7xx};
inline constexpr Target a750{"a750", Generation::a7xx, 96, detail::features::of_a7xx};

/// Every target, oldest first.
inline constexpr std::array targets{&a630, &a650, &a660, &a730, &a740, &a750};

/// Null if no target has that name.
constexpr const Target* find_target(std::string_view name) {
  for (const Target* target : targets) {
    if (target->name == name) return target;
  }
  return nullptr;
}

constexpr std::string_view name_of(Generation generation) { return generation == Generation::a6xx ? "a6xx" : "a7xx"; }

}  // namespace gpuir::ir3
