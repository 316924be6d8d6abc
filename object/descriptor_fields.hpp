#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/amd/target.hpp"
#include "gpuir/object/kernel_descriptor.hpp"

namespace gpuir::object::detail {

/// What every wave must be given on a processor with `Feature::sgpr_init_bug`.
inline constexpr std::uint32_t sgprs_with_init_bug = 96;

using DescriptorMember = std::uint32_t KernelDescriptor::*;

/// One member of a KernelDescriptor: its directive, its bits in the stored form, and the targets that have it.
struct DescriptorField {
  std::string_view name;  ///< Follows ".amdhsa_".
  DescriptorMember member;
  std::uint16_t bit;
  std::uint8_t width;  ///< 0 for the members that are stored as granules of registers.
  bool (*exists)(const amd::Target&);
};

/// In the order that LLVM prints them. A name or a member may have several rows, for different targets.
std::span<const DescriptorField> descriptor_fields();

struct DescriptorFault {
  DescriptorMember member;
  ErrorCode code;
  std::string message;
};

std::vector<DescriptorFault> check_descriptor(const KernelDescriptor& descriptor, const amd::Target& target,
                                              Setting xnack);

/// The user SGPRs that the enabled inputs take.
std::uint32_t enabled_user_sgprs(const KernelDescriptor& descriptor);

/// The SGPRs allocated after the numbered ones, for VCC, FLAT_SCRATCH and XNACK_MASK.
std::uint32_t extra_sgprs(const amd::Target& target, bool vcc, bool flat_scratch, bool xnack);

/// GFX6 has no FLAT_SCRATCH, yet llvm-mc adds room for it to `.amdhsa_next_free_sgpr`. This is how many SGPRs that is.
inline std::uint32_t sgprs_added_by_directive(const KernelDescriptor& descriptor, const amd::Target& target) {
  if (target.has(amd::Feature::flat)) return 0;
  return descriptor.reserve_vcc != 0 ? 2 : 4;
}

inline bool may_replay(const amd::Target& target, Setting xnack) {
  return target.has(amd::Feature::xnack) && xnack != Setting::off;
}

}  // namespace gpuir::object::detail
