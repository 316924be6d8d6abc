#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "gpuir/amd/target.hpp"

// The values of `ExportFields::target`.
namespace gpuir::amd::export_target {

/// What a helper returns for an index that is too large. No target has it.
inline constexpr std::uint8_t invalid = 0xff;

namespace detail {

/// Numbered targets, or a single one if `count` is 1.
struct Group {
  std::string_view name;
  std::uint8_t first;
  std::uint8_t count;
  Generation since = Generation::gfx6;
  Generation through = Generation::gfx12;

  constexpr std::uint8_t at(unsigned index) const {
    return index < count ? static_cast<std::uint8_t>(first + index) : invalid;
  }
};

// clang-format off
inline constexpr Group mrt            {"mrt",            0,  8};
inline constexpr Group mrtz           {"mrtz",           8,  1};
inline constexpr Group null           {"null",           9,  1,  Generation::gfx6, Generation::gfx10_3};
inline constexpr Group pos            {"pos",            12, 5};
inline constexpr Group prim           {"prim",           20, 1,  Generation::gfx10};
inline constexpr Group dual_src_blend {"dual_src_blend", 21, 2,  Generation::gfx11};
inline constexpr Group param          {"param",          32, 32, Generation::gfx6, Generation::gfx10_3};
// clang-format on
inline constexpr std::array groups{&mrt, &mrtz, &null, &pos, &prim, &dual_src_blend, &param};

/// Null if the processor has no such export target.
constexpr const Group* group_of(unsigned value, const Target& target) {
  if (value == pos.at(4) && target.generation < Generation::gfx10) return nullptr;
  for (const Group* group : groups) {
    if (value - group->first < group->count && target.generation >= group->since &&
        target.generation <= group->through) {
      return group;
    }
  }
  return nullptr;
}

}  // namespace detail

constexpr std::uint8_t mrt(unsigned index) { return detail::mrt.at(index); }
constexpr std::uint8_t pos(unsigned index) { return detail::pos.at(index); }
constexpr std::uint8_t param(unsigned index) { return detail::param.at(index); }
constexpr std::uint8_t dual_src_blend(unsigned index) { return detail::dual_src_blend.at(index); }
inline constexpr std::uint8_t mrtz = detail::mrtz.first;
inline constexpr std::uint8_t null = detail::null.first;
inline constexpr std::uint8_t prim = detail::prim.first;

constexpr bool exists(unsigned value, const Target& target) { return detail::group_of(value, target) != nullptr; }

}  // namespace gpuir::amd::export_target
