// The memory opcodes by operation and size, each in the order of `Path`.
#pragma once

#include <optional>

#include "gpuir/passes/amd/isel/access.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::amd::detail {

#define GPUIR_ACCESS(name)                                                                                       \
  ByPath {                                                                                                       \
    Opcode::global_##name, Opcode::flat_##name, Opcode::buffer_##name, Opcode::scratch_##name, Opcode::ds_##name \
  }
// Scratch has no atomics, and no target has the pseudo opcode in their place.
#define GPUIR_ATOMIC(name, lds)                                                                                        \
  ByPath {                                                                                                             \
    Opcode::global_atomic_##name, Opcode::flat_atomic_##name, Opcode::buffer_atomic_##name, Opcode::p_use, Opcode::lds \
  }

constexpr ByPath load_opcodes(unsigned bytes) {
  switch (bytes) {
    case 1: return GPUIR_ACCESS(load_u8);
    case 2: return GPUIR_ACCESS(load_u16);
    case 4: return GPUIR_ACCESS(load_b32);
    case 8: return GPUIR_ACCESS(load_b64);
    case 12: return GPUIR_ACCESS(load_b96);
    default: return GPUIR_ACCESS(load_b128);
  }
}

/// Whether one instruction of a path moves so many bytes. Assemblers take 12 for GFX6, whose hardware does not.
inline bool moves_at_once(const Target& target, const VectorAccess& access, unsigned bytes) {
  return exists(access.choose(load_opcodes(bytes)), target) && (bytes != 12 || target.generation != Generation::gfx6);
}

constexpr ByPath signed_load_opcodes(unsigned bytes) {
  return bytes == 1 ? GPUIR_ACCESS(load_i8) : GPUIR_ACCESS(load_i16);
}

/// A load of 1 to 4 components in the format of its buffer's descriptor.
constexpr Opcode format_load_opcode(unsigned components, bool as_halves) {
  using enum Opcode;
  constexpr std::array words{buffer_load_format_x, buffer_load_format_xy, buffer_load_format_xyz,
                             buffer_load_format_xyzw};
  constexpr std::array halves{buffer_load_d16_format_x, buffer_load_d16_format_xy, buffer_load_d16_format_xyz,
                              buffer_load_d16_format_xyzw};
  return as_halves ? halves[components - 1] : words[components - 1];
}

constexpr ByPath store_opcodes(unsigned bytes) {
  switch (bytes) {
    case 1: return GPUIR_ACCESS(store_b8);
    case 2: return GPUIR_ACCESS(store_b16);
    case 4: return GPUIR_ACCESS(store_b32);
    case 8: return GPUIR_ACCESS(store_b64);
    case 12: return GPUIR_ACCESS(store_b96);
    default: return GPUIR_ACCESS(store_b128);
  }
}

constexpr std::optional<ByPath> atomic_opcodes(ssa::Combine combine, unsigned dwords) {
  using enum ssa::Combine;
  const bool wide = dwords == 2;
  // clang-format off
  switch (combine) {
    case add:      return wide ? GPUIR_ATOMIC(add_u64,  ds_add_rtn_u64)       : GPUIR_ATOMIC(add_u32,  ds_add_rtn_u32);
    case min_u:    return wide ? GPUIR_ATOMIC(min_u64,  ds_min_rtn_u64)       : GPUIR_ATOMIC(min_u32,  ds_min_rtn_u32);
    case min_s:    return wide ? GPUIR_ATOMIC(min_i64,  ds_min_rtn_i64)       : GPUIR_ATOMIC(min_i32,  ds_min_rtn_i32);
    case max_u:    return wide ? GPUIR_ATOMIC(max_u64,  ds_max_rtn_u64)       : GPUIR_ATOMIC(max_u32,  ds_max_rtn_u32);
    case max_s:    return wide ? GPUIR_ATOMIC(max_i64,  ds_max_rtn_i64)       : GPUIR_ATOMIC(max_i32,  ds_max_rtn_i32);
    case and_:     return wide ? GPUIR_ATOMIC(and_b64,  ds_and_rtn_b64)       : GPUIR_ATOMIC(and_b32,  ds_and_rtn_b32);
    case or_:      return wide ? GPUIR_ATOMIC(or_b64,   ds_or_rtn_b64)        : GPUIR_ATOMIC(or_b32,   ds_or_rtn_b32);
    case xor_:     return wide ? GPUIR_ATOMIC(xor_b64,  ds_xor_rtn_b64)       : GPUIR_ATOMIC(xor_b32,  ds_xor_rtn_b32);
    case exchange: return wide ? GPUIR_ATOMIC(swap_b64, ds_storexchg_rtn_b64) : GPUIR_ATOMIC(swap_b32, ds_storexchg_rtn_b32);
    case fadd:     return wide ? std::nullopt : std::optional{GPUIR_ATOMIC(add_f32, ds_add_rtn_f32)};
    default:       return std::nullopt;
  }
  // clang-format on
}

constexpr std::optional<ByPath> compare_swap_opcodes(const Target& target, unsigned dwords) {
  if (exists(Opcode::ds_cmpstore_rtn_b32, target)) {
    return dwords == 2 ? GPUIR_ATOMIC(cmpswap_b64, ds_cmpstore_rtn_b64)
                       : GPUIR_ATOMIC(cmpswap_b32, ds_cmpstore_rtn_b32);
  }
  return dwords == 2 ? GPUIR_ATOMIC(cmpswap_b64, ds_cmpst_rtn_b64) : GPUIR_ATOMIC(cmpswap_b32, ds_cmpst_rtn_b32);
}

/// Every other compare-and-swap takes the new value first.
constexpr bool takes_expected_first(Opcode opcode) {
  return opcode == Opcode::ds_cmpst_rtn_b32 || opcode == Opcode::ds_cmpst_rtn_b64;
}

#undef GPUIR_ACCESS
#undef GPUIR_ATOMIC

}  // namespace gpuir::amd::detail
