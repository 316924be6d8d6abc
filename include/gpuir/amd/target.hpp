#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "gpuir/amd/registers.hpp"

namespace gpuir::amd {

/// CDNA is `gfx9` with more features.
enum class Generation : std::uint8_t { gfx6, gfx7, gfx8, gfx9, gfx10, gfx10_3, gfx11, gfx11_5, gfx12 };

enum class WaveSize : std::uint8_t { wave32 = 32, wave64 = 64 };
inline constexpr WaveSize wave32 = WaveSize::wave32;
inline constexpr WaveSize wave64 = WaveSize::wave64;

constexpr unsigned lane_count(WaveSize wave) { return static_cast<unsigned>(wave); }
constexpr RegisterClass lane_mask_class(WaveSize wave) { return scalar_class(lane_count(wave) / 32); }

/// What some processors have and others lack. Whether one opcode exists is `exists(opcode, target)`.
enum class Feature : std::uint8_t {
  base,  ///< Every target has it.

  // Registers.
  wave32,
  null_register,
  flat_scratch_register,     ///< `flat_scratch` can be an operand.
  xnack,                     ///< Can replay after a page fault; before GFX10, `xnack_mask` can be an operand.
  sramecc,                   ///< May run with ECC, where a D16 load clears the other half of its register.
  accumulators,              ///< AGPRs.
  unified_accumulators,      ///< AGPRs share the VGPR file, and memory instructions take them.
  aligned_vgprs,             ///< Tuples of VGPRs and AGPRs start at an even register.
  architected_flat_scratch,  ///< The hardware sets up the scratch base.
  architected_sgprs,         ///< Workgroup ids arrive in `ttmp` registers.
  packed_thread_ids,         ///< The three local ids arrive in `v0`, ten bits each.
  kernarg_preload,
  sgpr_init_bug,       ///< Every kernel must allocate the same number of SGPRs.
  user_sgpr_init_bug,  ///< A wave32 kernel must have at least 16 input SGPRs.

  // ALU.
  inverse_two_pi,  ///< 1/(2 pi) is an inline constant.
  alu16,           ///< 16-bit arithmetic.
  integer_clamp,
  op_sel,
  packed_math,
  true16,  ///< `v0.l` and `v0.h`.
  sdwa,
  sdwa_scalar,  ///< SDWA takes scalar sources, omod, and any scalar destination for a compare.
  dpp16,
  dpp_broadcast,  ///< The `row_bcast` and `wave_` patterns.
  dpp_row_share,  ///< The `row_share` and `row_xmask` patterns, and `fi`.
  dpp8,
  dpp64,  ///< 64-bit DPP, with `row_newbcast`.
  vop3_dpp,
  dpp_scalar_src1,
  vop3_literal,
  two_scalar_sources,  ///< The constant bus carries two values.
  cmpx_exec_only,      ///< `v_cmpx` writes no lane mask beside `exec`.
  vopd,
  fast_fma,  ///< `v_fma_f32` runs at full rate.

  // Memory.
  flat,
  global,  ///< GLOBAL and SCRATCH instructions, and offsets on FLAT ones.
  addr64,
  lds_needs_m0,  ///< `m0` bounds every LDS access.
  gds,
  dlc,
  scope_bits,      ///< `sc0`, `sc1` and `nt` in place of `glc`, `scc` and `slc`.
  temporal_hints,  ///< `th` and `scope` in place of the cache flags.
  unpacked_d16,    ///< Each D16 component of a format or image instruction takes a whole register.
  images,
  nsa,            ///< An image address may be scattered over registers.
  graphics,       ///< Exports, interpolation and image sampling.
  store_counter,  ///< Stores count in `vscnt` or `storecnt`, not in `vmcnt`.
  split_counters,
  workgroup_processor,  ///< WGP mode.

  // Groups of opcodes that their generation's column in the tables does not decide.
  mad_f32,
  mad_mix,
  fma_mix,
  fmac_f32,  ///< And `v_xnor_b32`.
  fmaak_f32,
  pk_fmac_f16,
  dot,
  dot2c_f16,
  dot4c_i8,
  dot2_bf16,
  minimum3,
  fp8,
  xf32,
  scalar_float,
  scalar_stores,  ///< And scalar atomics.
  lds_src2,
  atomic_add_f32,
  flat_atomic_add_f32,
  atomic_min_max_f64,
  packed_atomics,
  invalidate_l2,
  ray_tracing,
  rdna2,         ///< GFX10.3 and later.
  cdna1,         ///< gfx908 and later CDNA.
  cdna2,         ///< gfx90a and later CDNA.
  cdna3,         ///< gfx942 and later CDNA.
  cdna4,         ///< gfx950.
  before_cdna3,  ///< Every target but gfx942 and later CDNA.
  first_mfma,    ///< The MFMA shapes that gfx942 dropped.
};

class FeatureSet {
 public:
  constexpr FeatureSet(std::initializer_list<Feature> features) {
    for (const Feature feature : features) (index(feature) < 64 ? low_ : high_) |= bit(feature);
  }

  constexpr bool has(Feature feature) const { return ((index(feature) < 64 ? low_ : high_) & bit(feature)) != 0; }

  friend constexpr FeatureSet operator+(FeatureSet a, FeatureSet b) {
    a.low_ |= b.low_;
    a.high_ |= b.high_;
    return a;
  }
  friend constexpr FeatureSet operator-(FeatureSet a, FeatureSet b) {
    a.low_ &= ~b.low_;
    a.high_ &= ~b.high_;
    return a;
  }

 private:
  static constexpr unsigned index(Feature feature) { return static_cast<unsigned>(feature); }
  static constexpr std::uint64_t bit(Feature feature) { return std::uint64_t{1} << index(feature) % 64; }

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

/// One processor.
struct Target {
  std::string_view name;
  Generation generation;
  std::uint8_t elf_mach;        ///< `EF_AMDGPU_MACH` in a code object's flags.
  std::uint8_t sgpr_count;      ///< `s0` up to this can be named.
  std::uint16_t vgpr_file64;    ///< The VGPRs that the wave64 waves of one SIMD share.
  std::uint8_t vgpr_granule64;  ///< A wave64 gets VGPRs in multiples of this.
  std::uint8_t waves_per_simd;  ///< At most.
  std::uint16_t lds_kilobytes;  ///< The most that one workgroup can have.
  FeatureSet features;

  /// `v0` up to this can be named, and as many AGPRs where they exist.
  static constexpr unsigned vgpr_count = 256;

  constexpr bool has(Feature feature) const { return features.has(feature); }
  constexpr bool supports(WaveSize wave) const { return wave == wave64 || has(Feature::wave32); }
  constexpr WaveSize default_wave() const { return has(Feature::wave32) ? wave32 : wave64; }

  constexpr unsigned vgpr_file(WaveSize wave) const { return vgpr_file64 * 64U / lane_count(wave); }
  constexpr unsigned vgpr_granule(WaveSize wave) const { return vgpr_granule64 * 64U / lane_count(wave); }
  /// The unit in which a kernel descriptor counts VGPRs.
  constexpr unsigned vgpr_encoding_granule(WaveSize wave) const {
    return wave == wave32 || has(Feature::unified_accumulators) ? 8 : 4;
  }
  constexpr unsigned lds_bytes() const { return lds_kilobytes * 1024U; }
  constexpr unsigned ttmp_count() const { return generation >= Generation::gfx9 ? 16 : 12; }
  constexpr unsigned constant_bus_limit() const { return has(Feature::two_scalar_sources) ? 2 : 1; }
};

namespace detail::features {
using enum Feature;
using Set = FeatureSet;

// clang-format off
inline constexpr Set gfx6    = {base, addr64, lds_needs_m0, gds, images, graphics, mad_f32, lds_src2, atomic_min_max_f64,
                                before_cdna3};
inline constexpr Set gfx7    = gfx6 + Set{flat, flat_scratch_register};
inline constexpr Set gfx8    = gfx7 + Set{inverse_two_pi, alu16, integer_clamp, sdwa, dpp16, dpp_broadcast, unpacked_d16,
                                          scalar_stores}
                                    - Set{addr64, atomic_min_max_f64};
inline constexpr Set gfx9    = gfx8 + Set{op_sel, packed_math, sdwa_scalar, global, fast_fma, xnack}
                                    - Set{lds_needs_m0, unpacked_d16};
inline constexpr Set dots    = {dot, dot2c_f16, dot4c_i8};
inline constexpr Set vega20  = gfx9 + Set{fma_mix, fmac_f32, dot, sramecc};
inline constexpr Set mi100   = vega20 + dots + Set{cdna1, accumulators, first_mfma, pk_fmac_f16, atomic_add_f32};
inline constexpr Set mi200   = mi100 + Set{cdna2, unified_accumulators, aligned_vgprs, packed_thread_ids, dpp64,
                                           kernarg_preload, atomic_min_max_f64, invalidate_l2}
                                     - Set{graphics, gds, lds_src2};
inline constexpr Set mi300   = mi200 + Set{cdna3, architected_flat_scratch, scope_bits, fmaak_f32, fp8, packed_atomics,
                                           flat_atomic_add_f32}
                                     - Set{images, mad_f32, before_cdna3, first_mfma, invalidate_l2};
inline constexpr Set gfx10   = gfx9 + Set{Feature::wave32, null_register, dpp_row_share, dpp8, vop3_literal,
                                          two_scalar_sources, cmpx_exec_only, dlc, nsa, store_counter, workgroup_processor,
                                          fma_mix, fmac_f32, fmaak_f32, pk_fmac_f16, atomic_min_max_f64}
                                    - Set{dpp_broadcast, flat_scratch_register};
inline constexpr Set gfx10_3 = gfx10 + dots + Set{rdna2, ray_tracing} - Set{mad_f32, xnack, lds_src2, scalar_stores};
inline constexpr Set gfx11   = gfx10_3 + Set{true16, vop3_dpp, vopd, architected_flat_scratch, packed_thread_ids,
                                             dot2_bf16, atomic_add_f32, flat_atomic_add_f32}
                                       - Set{sdwa, sdwa_scalar, dot4c_i8, atomic_min_max_f64};
inline constexpr Set gfx11_5 = gfx11 + Set{scalar_float, dpp_scalar_src1};
inline constexpr Set gfx12   = gfx11_5 + Set{temporal_hints, split_counters, architected_sgprs, fp8, packed_atomics,
                                             minimum3}
                                       - Set{gds, dlc};

//  name     generation mach  SGPRs VGPRs granule waves LDS  features
#define GPUIR_AMD_TARGETS(X)                                                                          \
  X(gfx600,  gfx6,      0x20, 104,  256,  4,      10,   32,  gfx6 + Set{fast_fma})                    \
  X(gfx601,  gfx6,      0x21, 104,  256,  4,      10,   32,  gfx6)                                    \
  X(gfx602,  gfx6,      0x3a, 104,  256,  4,      10,   32,  gfx6)                                    \
  X(gfx700,  gfx7,      0x22, 104,  256,  4,      10,   64,  gfx7)                                    \
  X(gfx701,  gfx7,      0x23, 104,  256,  4,      10,   64,  gfx7 + Set{fast_fma})                    \
  X(gfx702,  gfx7,      0x24, 104,  256,  4,      10,   64,  gfx7 + Set{fast_fma})                    \
  X(gfx703,  gfx7,      0x25, 104,  256,  4,      10,   64,  gfx7)                                    \
  X(gfx704,  gfx7,      0x26, 104,  256,  4,      10,   64,  gfx7)                                    \
  X(gfx705,  gfx7,      0x3b, 104,  256,  4,      10,   64,  gfx7)                                    \
  X(gfx801,  gfx8,      0x28, 102,  256,  4,      10,   64,  gfx8 + Set{fast_fma, xnack})             \
  X(gfx802,  gfx8,      0x29, 102,  256,  4,      10,   64,  gfx8 + Set{sgpr_init_bug})               \
  X(gfx803,  gfx8,      0x2a, 102,  256,  4,      10,   64,  gfx8)                                    \
  X(gfx805,  gfx8,      0x3c, 102,  256,  4,      10,   64,  gfx8 + Set{sgpr_init_bug})               \
  X(gfx810,  gfx8,      0x2b, 102,  256,  4,      10,   64,  gfx8 + Set{xnack} - Set{unpacked_d16})   \
  X(gfx900,  gfx9,      0x2c, 102,  256,  4,      10,   64,  gfx9 + Set{mad_mix})                     \
  X(gfx902,  gfx9,      0x2d, 102,  256,  4,      10,   64,  gfx9 + Set{mad_mix})                     \
  X(gfx904,  gfx9,      0x2e, 102,  256,  4,      10,   64,  gfx9 + Set{fma_mix})                     \
  X(gfx906,  gfx9,      0x2f, 102,  256,  4,      10,   64,  vega20)                                  \
  X(gfx908,  gfx9,      0x30, 102,  256,  4,      10,   64,  mi100)                                   \
  X(gfx909,  gfx9,      0x31, 102,  256,  4,      10,   64,  gfx9 + Set{mad_mix})                     \
  X(gfx90a,  gfx9,      0x3f, 102,  512,  8,      8,    64,  mi200)                                   \
  X(gfx90c,  gfx9,      0x32, 102,  256,  4,      10,   64,  gfx9 + Set{mad_mix})                     \
  X(gfx942,  gfx9,      0x4c, 102,  512,  8,      8,    64,  mi300 + Set{xf32})                       \
  X(gfx950,  gfx9,      0x4f, 102,  512,  8,      8,    160, mi300 + Set{cdna4, dot2_bf16, minimum3}) \
  X(gfx1010, gfx10,     0x33, 106,  512,  4,      20,   64,  gfx10)                                   \
  X(gfx1011, gfx10,     0x34, 106,  512,  4,      20,   64,  gfx10 + dots)                            \
  X(gfx1012, gfx10,     0x35, 106,  512,  4,      20,   64,  gfx10 + dots)                            \
  X(gfx1013, gfx10,     0x42, 106,  512,  4,      20,   64,  gfx10 + Set{ray_tracing})                \
  X(gfx1030, gfx10_3,   0x36, 106,  512,  8,      16,   64,  gfx10_3)                                 \
  X(gfx1031, gfx10_3,   0x37, 106,  512,  8,      16,   64,  gfx10_3)                                 \
  X(gfx1032, gfx10_3,   0x38, 106,  512,  8,      16,   64,  gfx10_3)                                 \
  X(gfx1033, gfx10_3,   0x39, 106,  512,  8,      16,   64,  gfx10_3)                                 \
  X(gfx1034, gfx10_3,   0x3e, 106,  512,  8,      16,   64,  gfx10_3)                                 \
  X(gfx1035, gfx10_3,   0x3d, 106,  512,  8,      16,   64,  gfx10_3)                                 \
  X(gfx1036, gfx10_3,   0x45, 106,  512,  8,      16,   64,  gfx10_3)                                 \
  X(gfx1100, gfx11,     0x41, 106,  768,  12,     16,   64,  gfx11 + Set{user_sgpr_init_bug})         \
  X(gfx1101, gfx11,     0x46, 106,  768,  12,     16,   64,  gfx11)                                   \
  X(gfx1102, gfx11,     0x47, 106,  512,  8,      16,   64,  gfx11 + Set{user_sgpr_init_bug})         \
  X(gfx1103, gfx11,     0x44, 106,  512,  8,      16,   64,  gfx11)                                   \
  X(gfx1150, gfx11_5,   0x43, 106,  512,  8,      16,   64,  gfx11_5)                                 \
  X(gfx1151, gfx11_5,   0x4a, 106,  768,  12,     16,   64,  gfx11_5)                                 \
  X(gfx1152, gfx11_5,   0x55, 106,  512,  8,      16,   64,  gfx11_5)                                 \
  X(gfx1153, gfx11_5,   0x58, 106,  512,  8,      16,   64,  gfx11_5)                                 \
  X(gfx1200, gfx12,     0x48, 106,  768,  12,     16,   64,  gfx12)                                   \
  X(gfx1201, gfx12,     0x4e, 106,  768,  12,     16,   64,  gfx12)
// clang-format on

#define GPUIR_TARGET_FEATURES(name, generation, mach, sgprs, vgprs, granule, waves, lds, ...) \
  inline constexpr Set of_##name = __VA_ARGS__;
GPUIR_AMD_TARGETS(GPUIR_TARGET_FEATURES)
#undef GPUIR_TARGET_FEATURES
}  // namespace detail::features

#define GPUIR_TARGET(name, generation, mach, sgprs, vgprs, granule, waves, lds, ...)                  \
  inline constexpr Target name{#name, Generation::generation,     mach, sgprs, vgprs, granule, waves, \
                               lds,   detail::features::of_##name};
GPUIR_AMD_TARGETS(GPUIR_TARGET)
#undef GPUIR_TARGET

#define GPUIR_TARGET_ADDRESS(name, ...) &name,
/// Every target, oldest first.
inline constexpr std::array targets{GPUIR_AMD_TARGETS(GPUIR_TARGET_ADDRESS)};
#undef GPUIR_TARGET_ADDRESS
#undef GPUIR_AMD_TARGETS

/// Null if no target has that name.
constexpr const Target* find_target(std::string_view name) {
  for (const Target* target : targets) {
    if (target->name == name) return target;
  }
  return nullptr;
}

}  // namespace gpuir::amd
