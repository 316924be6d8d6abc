#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "gpuir/amd/target.hpp"
#include "gpuir/core/error.hpp"

namespace gpuir::object {

/// What code assumes of a switchable mode of the processor, such as XNACK.
enum class Setting : std::uint8_t { any, off, on };

/// How a kernel is launched. Each member is the `.amdhsa_` directive of the same name, and is 0 where the target lacks
/// it, unless its comment says otherwise. Start from default_descriptor().
struct KernelDescriptor {
  std::uint32_t group_segment_fixed_size = 0;    ///< LDS bytes for each workgroup.
  std::uint32_t private_segment_fixed_size = 0;  ///< Scratch bytes for each lane.
  std::uint32_t kernarg_size = 0;

  std::uint32_t user_sgpr_count = 0;  ///< At least the enabled user SGPRs; see assign_user_sgprs().
  std::uint32_t user_sgpr_private_segment_buffer = 0;
  std::uint32_t user_sgpr_dispatch_ptr = 0;
  std::uint32_t user_sgpr_queue_ptr = 0;
  std::uint32_t user_sgpr_kernarg_segment_ptr = 0;
  std::uint32_t user_sgpr_dispatch_id = 0;
  std::uint32_t user_sgpr_flat_scratch_init = 0;
  std::uint32_t user_sgpr_kernarg_preload_length = 0;  ///< In dwords.
  std::uint32_t user_sgpr_kernarg_preload_offset = 0;  ///< In dwords.
  std::uint32_t user_sgpr_private_segment_size = 0;

  std::uint32_t wavefront_size32 = 0;
  std::uint32_t uses_dynamic_stack = 0;
  /// Also `.amdhsa_system_sgpr_private_segment_wavefront_offset`, its name without architected flat scratch.
  std::uint32_t enable_private_segment = 0;
  std::uint32_t system_sgpr_workgroup_id_x = 0;
  std::uint32_t system_sgpr_workgroup_id_y = 0;
  std::uint32_t system_sgpr_workgroup_id_z = 0;
  std::uint32_t system_sgpr_workgroup_info = 0;
  std::uint32_t system_vgpr_workitem_id = 0;  ///< 0 for x, 1 for x and y, 2 for all three.

  /// Registers are stored in granules, so unpacking gives the most that the stored counts allow.
  std::uint32_t next_free_vgpr = 0;  ///< With a unified register file, accumulation registers count too.
  std::uint32_t next_free_sgpr = 0;  ///< Without VCC, FLAT_SCRATCH and XNACK_MASK.
  std::uint32_t accum_offset = 0;    ///< Where a0 lies in a unified register file.
  std::uint32_t reserve_vcc = 0;
  std::uint32_t reserve_flat_scratch = 0;

  std::uint32_t float_round_mode_32 = 0;  ///< 0 to nearest even, 1 up, 2 down, 3 toward zero.
  std::uint32_t float_round_mode_16_64 = 0;
  std::uint32_t float_denorm_mode_32 = 0;  ///< Bit 0 keeps denormal inputs, bit 1 denormal results.
  std::uint32_t float_denorm_mode_16_64 = 0;
  std::uint32_t dx10_clamp = 0;
  std::uint32_t ieee_mode = 0;
  std::uint32_t fp16_overflow = 0;

  std::uint32_t tg_split = 0;
  std::uint32_t workgroup_processor_mode = 0;
  std::uint32_t memory_ordered = 0;
  std::uint32_t forward_progress = 0;
  std::uint32_t shared_vgpr_count = 0;
  std::uint32_t inst_pref_size = 0;
  std::uint32_t round_robin_scheduling = 0;

  std::uint32_t exception_fp_ieee_invalid_op = 0;
  std::uint32_t exception_fp_denorm_src = 0;
  std::uint32_t exception_fp_ieee_div_zero = 0;
  std::uint32_t exception_fp_ieee_overflow = 0;
  std::uint32_t exception_fp_ieee_underflow = 0;
  std::uint32_t exception_fp_ieee_inexact = 0;
  std::uint32_t exception_int_div_zero = 0;

  constexpr amd::WaveSize wave() const { return wavefront_size32 != 0 ? amd::wave32 : amd::wave64; }
  friend bool operator==(const KernelDescriptor&, const KernelDescriptor&) = default;
};

inline constexpr std::size_t descriptor_size = 64;
using DescriptorBytes = std::array<std::uint8_t, descriptor_size>;

/// The values of an `.amdhsa_kernel` block that sets nothing: among them, IEEE mode on and workgroup id x enabled.
KernelDescriptor default_descriptor(const amd::Target& target, amd::WaveSize wave);

/// Sets `user_sgpr_count` from the enabled inputs, with the padding that some GFX11 processors need in wave32.
void assign_user_sgprs(KernelDescriptor& descriptor, const amd::Target& target);

/// The first SGPR of each input when a wave starts. An input that is disabled, or that the target does not put in an
/// SGPR (GFX12's workgroup ids are in ttmp9 and ttmp7), has none.
struct InputSgprs {
  std::optional<std::uint8_t> private_segment_buffer, dispatch_ptr, queue_ptr, kernarg_segment_ptr, dispatch_id;
  std::optional<std::uint8_t> flat_scratch_init, private_segment_size, kernarg_preload;
  std::array<std::optional<std::uint8_t>, 3> workgroup_id;
  std::optional<std::uint8_t> workgroup_info, private_segment_wavefront_offset;
  std::uint32_t count = 0;  ///< One past the last SGPR that is written.
};

InputSgprs input_sgprs(const KernelDescriptor& descriptor, const amd::Target& target);

/// The stored form, with an entry offset of 0. A value that does not fit, or that the target lacks, is an error.
Result<DescriptorBytes> pack_descriptor(const KernelDescriptor& descriptor, const amd::Target& target,
                                        Setting xnack = Setting::any);

/// Ignores the entry offset, reserved bits and the bits that only the command processor sets.
KernelDescriptor unpack_descriptor(std::span<const std::uint8_t, descriptor_size> bytes, const amd::Target& target,
                                   Setting xnack = Setting::any);

}  // namespace gpuir::object
