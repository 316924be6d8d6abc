#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "gpuir/amd/target.hpp"

/// Values of `DppFields::control`: which lane each lane reads its first source from. An argument out of range gives
/// `invalid`, which no instruction accepts.
namespace gpuir::amd::dpp {

inline constexpr std::uint32_t invalid = UINT32_MAX;

namespace detail {
/// The DPP16 patterns after `quad_perm`. The argument `first` gives `control`, and so on up to `last`.
struct Pattern {
  std::string_view name;
  std::uint32_t control;
  unsigned first, last;  ///< Both 0 if it takes no argument.
  Feature feature;

  constexpr bool holds(std::uint32_t value) const { return value - control <= last - first; }
  constexpr std::uint32_t with(unsigned n) const { return n >= first && n <= last ? control + n - first : invalid; }
};

inline constexpr std::array<Pattern, 14> patterns{{
    {"row_shl", 0x101, 1, 15, Feature::dpp16},
    {"row_shr", 0x111, 1, 15, Feature::dpp16},
    {"row_ror", 0x121, 1, 15, Feature::dpp16},
    {"row_share", 0x150, 0, 15, Feature::dpp_row_share},
    {"row_xmask", 0x160, 0, 15, Feature::dpp_row_share},
    {"row_newbcast", 0x150, 0, 15, Feature::dpp64},
    {"row_mirror", 0x140, 0, 0, Feature::dpp16},
    {"row_half_mirror", 0x141, 0, 0, Feature::dpp16},
    {"row_bcast", 0x142, 15, 15, Feature::dpp_broadcast},
    {"row_bcast", 0x143, 31, 31, Feature::dpp_broadcast},
    {"wave_shl", 0x130, 1, 1, Feature::dpp_broadcast},
    {"wave_rol", 0x134, 1, 1, Feature::dpp_broadcast},
    {"wave_shr", 0x138, 1, 1, Feature::dpp_broadcast},
    {"wave_ror", 0x13c, 1, 1, Feature::dpp_broadcast},
}};

constexpr const Pattern* find_pattern(std::uint32_t control, const Target& target) {
  for (const Pattern& pattern : patterns) {
    if (pattern.holds(control) && target.has(pattern.feature)) return &pattern;
  }
  return nullptr;
}
}  // namespace detail

/// Each lane of a quad reads the given lane of that quad, 0 to 3.
constexpr std::uint32_t quad_perm(unsigned a, unsigned b, unsigned c, unsigned d) {
  return (a | b | c | d) < 4 ? a | b << 2 | c << 4 | d << 6 : invalid;
}

// A row is 16 lanes. Shifts and rotations take 1 to 15, the others 0 to 15.
constexpr std::uint32_t row_shl(unsigned lanes) { return detail::patterns[0].with(lanes); }
constexpr std::uint32_t row_shr(unsigned lanes) { return detail::patterns[1].with(lanes); }
constexpr std::uint32_t row_ror(unsigned lanes) { return detail::patterns[2].with(lanes); }
constexpr std::uint32_t row_share(unsigned lane) { return detail::patterns[3].with(lane); }
constexpr std::uint32_t row_xmask(unsigned mask) { return detail::patterns[4].with(mask); }
constexpr std::uint32_t row_newbcast(unsigned lane) { return detail::patterns[5].with(lane); }
inline constexpr std::uint32_t row_mirror = detail::patterns[6].control;
inline constexpr std::uint32_t row_half_mirror = detail::patterns[7].control;
inline constexpr std::uint32_t row_bcast15 = detail::patterns[8].control;
inline constexpr std::uint32_t row_bcast31 = detail::patterns[9].control;
inline constexpr std::uint32_t wave_shl1 = detail::patterns[10].control;
inline constexpr std::uint32_t wave_rol1 = detail::patterns[11].control;
inline constexpr std::uint32_t wave_shr1 = detail::patterns[12].control;
inline constexpr std::uint32_t wave_ror1 = detail::patterns[13].control;

/// DPP8: each of eight lanes reads the given one of them.
constexpr std::uint32_t permute8(const std::array<unsigned, 8>& lanes) {
  std::uint32_t control = 0;
  for (unsigned i = 0; i < 8; ++i) {
    if (lanes[i] > 7) return invalid;
    control |= lanes[i] << 3 * i;
  }
  return control;
}

/// Whether a target with DPP16 has this pattern.
constexpr bool is_pattern(std::uint32_t control, const Target& target) {
  return control <= 0xff || detail::find_pattern(control, target) != nullptr;
}

}  // namespace gpuir::amd::dpp
