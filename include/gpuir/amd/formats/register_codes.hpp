#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "gpuir/amd/registers.hpp"
#include "gpuir/amd/target.hpp"

// Where each generation puts the scalar registers among the 256 codes of a scalar field.
namespace gpuir::amd::detail::codec {

inline constexpr unsigned code_of_vcc = 106;
inline constexpr unsigned code_of_exec = 126;
inline constexpr unsigned code_of_v0 = 256;

/// Neighbouring registers that one operand may span.
struct RegisterRun {
  Register first;
  std::uint8_t count;  ///< 0 for one code that reads as any size.
  std::uint8_t code;
  Generation since = Generation::gfx6;
  Generation through = Generation::gfx12;
  Feature feature = Feature::base;

  constexpr bool is_on(const Target& target) const {
    return target.generation >= since && target.generation <= through && target.has(feature);
  }
  constexpr bool holds(unsigned offset, unsigned dwords) const {
    return count == 0 ? offset == 0 : offset < count && offset + dwords <= count;
  }
};

// clang-format off
inline constexpr std::array<RegisterRun, 22> register_runs = [] {
  using enum Generation;
  return std::array<RegisterRun, 22>{{
      {reg::vcc,                  2,  106},
      {reg::exec,                 2,  126},
      {reg::m0,                   1,  124, gfx6,  gfx10_3},
      {reg::m0,                   1,  125, gfx11},
      {reg::null,                 0,  125, gfx10, gfx10_3},
      {reg::null,                 0,  124, gfx11},
      {reg::ttmp(0),              12, 112, gfx6,  gfx8},
      {reg::ttmp(0),              16, 108, gfx9},
      {reg::flat_scratch,         2,  104, gfx7,  gfx7},
      {reg::flat_scratch,         2,  102, gfx8,  gfx9},
      {reg::xnack_mask,           2,  104, gfx8,  gfx9, Feature::xnack},
      {reg::tba,                  2,  108, gfx6,  gfx8},
      {reg::tma,                  2,  110, gfx6,  gfx8},
      {reg::shared_base,          0,  235, gfx9},
      {reg::shared_limit,         0,  236, gfx9},
      {reg::private_base,         0,  237, gfx9},
      {reg::private_limit,        0,  238, gfx9},
      {reg::pops_exiting_wave_id, 0,  239, gfx9,  gfx10_3},
      {reg::vccz,                 0,  251, gfx6,  gfx10_3},
      {reg::execz,                0,  252, gfx6,  gfx10_3},
      {reg::scc,                  0,  253},
      {reg::lds_direct,           1,  254, gfx6,  gfx10_3},
  }};
}();
// clang-format on

/// Nothing unless the target has all `dwords` scalar registers from `first` on.
constexpr std::optional<unsigned> scalar_code(Register first, unsigned dwords, const Target& target) {
  if (first.index() + dwords <= target.sgpr_count) return first.index();
  for (const RegisterRun& run : register_runs) {
    const unsigned offset = first.index() - run.first.index();
    if (run.holds(offset, dwords) && run.is_on(target)) return run.code + offset;
  }
  return std::nullopt;
}

constexpr std::optional<Register> scalar_register(unsigned code, unsigned dwords, const Target& target) {
  if (code + dwords <= target.sgpr_count) return reg::sgpr(code);
  for (const RegisterRun& run : register_runs) {
    const unsigned offset = code - run.code;
    if (run.holds(offset, dwords) && run.is_on(target)) return run.first + offset;
  }
  return std::nullopt;
}

}  // namespace gpuir::amd::detail::codec
