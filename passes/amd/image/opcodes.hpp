// The image opcodes by what they do.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "gpuir/amd/opcode.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::amd::detail::sampling {

/// The parts of a sampling opcode's name, each of which is a bit of its key.
inline constexpr auto name_parts =
    std::to_array<std::string_view>({"gather4", "c", "d", "l", "b", "lz", "cl", "o", "g16"});
inline constexpr unsigned gather = 1, compare = 2, gradients = 4, lod = 8, bias = 16, lod_zero = 32, min_lod = 64,
                          offsets = 128, g16 = 256;

/// Nothing for a name with any other part.
constexpr std::optional<unsigned> key_of(std::string_view name) {
  unsigned key = 0;
  for (std::size_t start = 0, end = 0; start < name.size(); start = end + 1) {
    for (end = start; end < name.size() && name[end] != '_';) ++end;
    const std::string_view part = name.substr(start, end - start);
    if (part == "image" || part == "sample") continue;
    std::size_t bit = 0;
    while (bit < name_parts.size() && name_parts[bit] != part) ++bit;
    if (bit == name_parts.size()) return std::nullopt;
    key |= 1U << bit;
  }
  return key;
}

/// By key. No target has the pseudo opcode that fills the gaps.
inline constexpr auto opcodes = [] {
  std::array<Opcode, 1U << name_parts.size()> table{};
  table.fill(Opcode::p_use);
  for (auto i = static_cast<unsigned>(Opcode::image_sample); i <= static_cast<unsigned>(Opcode::image_gather4_c_b_cl_o);
       ++i) {
    if (const auto key = key_of(info(static_cast<Opcode>(i)).name)) table[*key] = static_cast<Opcode>(i);
  }
  return table;
}();
static_assert(opcodes[0] == Opcode::image_sample);
static_assert(opcodes[compare | gradients | min_lod | offsets | g16] == Opcode::image_sample_c_d_cl_o_g16);
static_assert(opcodes[gather | compare | lod_zero] == Opcode::image_gather4_c_lz);

constexpr Opcode atomic_opcode(ssa::Combine combine) {
  using enum ssa::Combine;
  switch (combine) {
    case add: return Opcode::image_atomic_add;
    case min_u: return Opcode::image_atomic_umin;
    case min_s: return Opcode::image_atomic_smin;
    case max_u: return Opcode::image_atomic_umax;
    case max_s: return Opcode::image_atomic_smax;
    case and_: return Opcode::image_atomic_and;
    case or_: return Opcode::image_atomic_or;
    case xor_: return Opcode::image_atomic_xor;
    case exchange: return Opcode::image_atomic_swap;
    case fadd: return Opcode::image_atomic_add_flt;
    case fmin: return Opcode::image_atomic_fmin;
    case fmax: return Opcode::image_atomic_fmax;
    default: return Opcode::p_use;
  }
}

}  // namespace gpuir::amd::detail::sampling
