#include "gpuir/object/kernel_descriptor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/object/descriptor_fields.hpp"
#include "gpuir/object/elf/format.hpp"

namespace gpuir::object {
namespace detail {
namespace {

using amd::Feature;
using amd::Target;
using enum amd::Generation;

template <amd::Generation First, amd::Generation Last = gfx12>
bool from(const Target& target) {
  return target.generation >= First && target.generation <= Last;
}
template <Feature Needed>
bool with(const Target& target) {
  return target.has(Needed);
}
constexpr auto all = with<Feature::base>;
bool scratch_by_hand(const Target& target) { return !target.has(Feature::architected_flat_scratch); }
bool flat_scratch_by_hand(const Target& target) { return target.has(Feature::flat) && scratch_by_hand(target); }

// The first bit of each word of the stored form.
constexpr std::uint16_t rsrc3 = 44 * 8;
constexpr std::uint16_t rsrc1 = 48 * 8;
constexpr std::uint16_t rsrc2 = 52 * 8;
constexpr std::uint16_t properties = 56 * 8;
constexpr std::uint16_t preload = 58 * 8;

struct Bits {
  std::uint16_t bit;
  std::uint8_t width;
};
constexpr Bits vgpr_granules{rsrc1 + 0, 6};
constexpr Bits sgpr_granules{rsrc1 + 6, 4};
constexpr Bits accum_granules{rsrc3 + 0, 6};
constexpr std::uint32_t sgpr_granule = 8;
constexpr std::uint32_t accum_granule = 4;
constexpr std::uint32_t inputs_with_init_bug = 16;

#define FIELD(member) #member, &KernelDescriptor::member
// clang-format off
constexpr auto fields = std::to_array<DescriptorField>({
    {FIELD(group_segment_fixed_size),         0,               32, all},
    {FIELD(private_segment_fixed_size),       32,              32, all},
    {FIELD(kernarg_size),                     64,              32, all},
    {FIELD(user_sgpr_count),                  rsrc2 + 1,       5,  all},
    {FIELD(user_sgpr_private_segment_buffer), properties + 0,  1,  scratch_by_hand},
    {FIELD(user_sgpr_dispatch_ptr),           properties + 1,  1,  all},
    {FIELD(user_sgpr_queue_ptr),              properties + 2,  1,  all},
    {FIELD(user_sgpr_kernarg_segment_ptr),    properties + 3,  1,  all},
    {FIELD(user_sgpr_dispatch_id),            properties + 4,  1,  all},
    {FIELD(user_sgpr_flat_scratch_init),      properties + 5,  1,  scratch_by_hand},
    {FIELD(user_sgpr_kernarg_preload_length), preload + 0,     7,  with<Feature::kernarg_preload>},
    {FIELD(user_sgpr_kernarg_preload_offset), preload + 7,     9,  with<Feature::kernarg_preload>},
    {FIELD(user_sgpr_private_segment_size),   properties + 6,  1,  all},
    {FIELD(wavefront_size32),                 properties + 10, 1,  with<Feature::wave32>},
    {FIELD(uses_dynamic_stack),               properties + 11, 1,  all},
    {FIELD(enable_private_segment),           rsrc2 + 0,       1,  with<Feature::architected_flat_scratch>},
    {"system_sgpr_private_segment_wavefront_offset", &KernelDescriptor::enable_private_segment,
                                              rsrc2 + 0,       1,  scratch_by_hand},
    {FIELD(system_sgpr_workgroup_id_x),       rsrc2 + 7,       1,  all},
    {FIELD(system_sgpr_workgroup_id_y),       rsrc2 + 8,       1,  all},
    {FIELD(system_sgpr_workgroup_id_z),       rsrc2 + 9,       1,  all},
    {FIELD(system_sgpr_workgroup_info),       rsrc2 + 10,      1,  all},
    {FIELD(system_vgpr_workitem_id),          rsrc2 + 11,      2,  all},
    {FIELD(next_free_vgpr),                   0,               0,  all},
    {FIELD(next_free_sgpr),                   0,               0,  all},
    {FIELD(accum_offset),                     0,               0,  with<Feature::unified_accumulators>},
    {FIELD(reserve_vcc),                      0,               0,  all},
    {FIELD(reserve_flat_scratch),             0,               0,  flat_scratch_by_hand},
    {FIELD(float_round_mode_32),              rsrc1 + 12,      2,  all},
    {FIELD(float_round_mode_16_64),           rsrc1 + 14,      2,  all},
    {FIELD(float_denorm_mode_32),             rsrc1 + 16,      2,  all},
    {FIELD(float_denorm_mode_16_64),          rsrc1 + 18,      2,  all},
    {FIELD(dx10_clamp),                       rsrc1 + 21,      1,  from<gfx6, gfx11_5>},
    {FIELD(ieee_mode),                        rsrc1 + 23,      1,  from<gfx6, gfx11_5>},
    {FIELD(fp16_overflow),                    rsrc1 + 26,      1,  from<gfx9>},
    {FIELD(tg_split),                         rsrc3 + 16,      1,  with<Feature::cdna2>},
    {FIELD(workgroup_processor_mode),         rsrc1 + 29,      1,  with<Feature::workgroup_processor>},
    {FIELD(memory_ordered),                   rsrc1 + 30,      1,  from<gfx10>},
    {FIELD(forward_progress),                 rsrc1 + 31,      1,  from<gfx10>},
    {FIELD(shared_vgpr_count),                rsrc3 + 0,       4,  from<gfx10, gfx11_5>},
    {FIELD(inst_pref_size),                   rsrc3 + 4,       6,  from<gfx11, gfx11_5>},
    {FIELD(inst_pref_size),                   rsrc3 + 4,       8,  from<gfx12>},
    {FIELD(round_robin_scheduling),           rsrc1 + 21,      1,  from<gfx12>},
    {FIELD(exception_fp_ieee_invalid_op),     rsrc2 + 24,      1,  all},
    {FIELD(exception_fp_denorm_src),          rsrc2 + 25,      1,  all},
    {FIELD(exception_fp_ieee_div_zero),       rsrc2 + 26,      1,  all},
    {FIELD(exception_fp_ieee_overflow),       rsrc2 + 27,      1,  all},
    {FIELD(exception_fp_ieee_underflow),      rsrc2 + 28,      1,  all},
    {FIELD(exception_fp_ieee_inexact),        rsrc2 + 29,      1,  all},
    {FIELD(exception_int_div_zero),           rsrc2 + 30,      1,  all},
});
// clang-format on
#undef FIELD

constexpr std::uint32_t largest(std::uint8_t width) {
  return static_cast<std::uint32_t>((std::uint64_t{1} << width) - 1);
}

// No field crosses a 32-bit word.
void put(DescriptorBytes& bytes, Bits bits, std::uint32_t value) {
  std::uint8_t* word = &bytes[std::size_t{bits.bit} / 32 * 4];
  store(word, load<std::uint32_t>(word) | value << (bits.bit % 32U));
}

std::uint32_t get(std::span<const std::uint8_t, descriptor_size> bytes, Bits bits) {
  return (load<std::uint32_t>(&bytes[std::size_t{bits.bit} / 32 * 4]) >> (bits.bit % 32U)) & largest(bits.width);
}

std::uint32_t granules_less_one(std::uint32_t count, std::uint32_t granule) {
  return (std::max(count, 1U) - 1) / granule;
}

/// From GFX10 on, every wave has all SGPRs.
bool counts_sgprs(const Target& target) { return target.generation < gfx10; }

std::uint32_t extra_sgprs_of(const KernelDescriptor& descriptor, const Target& target, Setting xnack) {
  return extra_sgprs(target, descriptor.reserve_vcc != 0, descriptor.reserve_flat_scratch != 0,
                     may_replay(target, xnack));
}

std::uint32_t max_next_free_sgpr(const KernelDescriptor& descriptor, const Target& target, Setting xnack) {
  if (target.has(Feature::sgpr_init_bug)) return sgprs_with_init_bug - extra_sgprs_of(descriptor, target, xnack);
  return target.sgpr_count - (target.generation < gfx8 ? extra_sgprs_of(descriptor, target, xnack) : 0);
}

std::uint32_t stored_sgpr_granules(const KernelDescriptor& descriptor, const Target& target, Setting xnack) {
  if (!counts_sgprs(target)) return 0;
  // Preloaded arguments are written whether or not the code names their registers.
  const std::uint32_t preloaded = descriptor.user_sgpr_kernarg_preload_length != 0 ? descriptor.user_sgpr_count : 0;
  const std::uint32_t total =
      std::max(descriptor.next_free_sgpr, preloaded) + extra_sgprs_of(descriptor, target, xnack);
  return granules_less_one(target.has(Feature::sgpr_init_bug) ? sgprs_with_init_bug : total, sgpr_granule);
}

bool has_member(const Target& target, DescriptorMember member) {
  return std::any_of(fields.begin(), fields.end(),
                     [&](const auto& field) { return field.member == member && field.exists(target); });
}

}  // namespace

std::span<const DescriptorField> descriptor_fields() { return fields; }

std::uint32_t enabled_user_sgprs(const KernelDescriptor& d) {
  return 4 * d.user_sgpr_private_segment_buffer +
         2 * (d.user_sgpr_dispatch_ptr + d.user_sgpr_queue_ptr + d.user_sgpr_kernarg_segment_ptr +
              d.user_sgpr_dispatch_id + d.user_sgpr_flat_scratch_init) +
         d.user_sgpr_private_segment_size + d.user_sgpr_kernarg_preload_length;
}

std::uint32_t extra_sgprs(const Target& target, bool vcc, bool flat_scratch, bool xnack) {
  // They lie in a fixed order at the end of the allocation, so reserving one reserves those after it.
  if (counts_sgprs(target)) {
    if (flat_scratch || target.has(Feature::architected_flat_scratch)) return target.generation >= gfx8 ? 6 : 4;
    if (xnack && target.generation >= gfx8) return 4;
  }
  return vcc ? 2 : 0;
}

std::vector<DescriptorFault> check_descriptor(const KernelDescriptor& descriptor, const Target& target, Setting xnack) {
  using D = KernelDescriptor;
  std::vector<DescriptorFault> faults;
  const auto fault = [&](DescriptorMember member, ErrorCode code, std::string_view problem) {
    if (std::any_of(faults.begin(), faults.end(), [&](const auto& other) { return other.member == member; })) return;
    const auto* field =
        std::find_if(fields.begin(), fields.end(), [&](const auto& row) { return row.member == member; });
    faults.push_back({member, code, fmt::format(".amdhsa_{} is {}, but {}", field->name, descriptor.*member, problem)});
  };
  const auto at_most = [&](DescriptorMember member, std::uint32_t most) {
    if (descriptor.*member > most)
      fault(member, ErrorCode::limit, fmt::format("at most {} is possible on {}", most, target.name));
  };
  for (const DescriptorField& field : fields) {
    if (descriptor.*field.member == 0) continue;
    if (!has_member(target, field.member))
      fault(field.member, ErrorCode::unsupported, fmt::format("{} lacks it", target.name));
    if (field.width != 0 && field.exists(target)) at_most(field.member, largest(field.width));
  }
  const bool unified = target.has(Feature::unified_accumulators);
  at_most(&D::reserve_vcc, 1);
  at_most(&D::reserve_flat_scratch, 1);
  at_most(&D::next_free_vgpr, Target::vgpr_count * (unified ? 2 : 1));
  if (counts_sgprs(target)) at_most(&D::next_free_sgpr, max_next_free_sgpr(descriptor, target, xnack));
  if (!faults.empty()) return faults;

  if (descriptor.user_sgpr_count < enabled_user_sgprs(descriptor)) {
    fault(&D::user_sgpr_count, ErrorCode::illegal,
          fmt::format("the enabled inputs take {}", enabled_user_sgprs(descriptor)));
  }
  if (descriptor.user_sgpr_kernarg_preload_length != 0 && descriptor.kernarg_size != 0 &&
      4 * (descriptor.user_sgpr_kernarg_preload_length + descriptor.user_sgpr_kernarg_preload_offset) >
          descriptor.kernarg_size) {
    fault(&D::user_sgpr_kernarg_preload_length, ErrorCode::illegal, "that reads past .amdhsa_kernarg_size");
  }
  if (unified) {
    const auto most =
        std::min<std::uint64_t>(align_up(std::max(descriptor.next_free_vgpr, 1U), accum_granule), Target::vgpr_count);
    if (descriptor.accum_offset == 0 || descriptor.accum_offset % accum_granule != 0 ||
        descriptor.accum_offset > most) {
      fault(&D::accum_offset, ErrorCode::illegal, fmt::format("it must be a multiple of 4 from 4 to {}", most));
    }
  }
  const std::uint32_t granules =
      granules_less_one(descriptor.next_free_vgpr, target.vgpr_encoding_granule(descriptor.wave()));
  at_most(&D::shared_vgpr_count, descriptor.wave() == amd::wave32 ? 0 : (largest(vgpr_granules.width) - granules) / 2);
  return faults;
}

}  // namespace detail

KernelDescriptor default_descriptor(const amd::Target& target, amd::WaveSize wave) {
  KernelDescriptor descriptor{.wavefront_size32 = wave == amd::wave32 ? 1U : 0U, .float_denorm_mode_16_64 = 3};
  using D = KernelDescriptor;
  for (const auto member : {&D::system_sgpr_workgroup_id_x, &D::reserve_vcc, &D::reserve_flat_scratch, &D::dx10_clamp,
                            &D::ieee_mode, &D::workgroup_processor_mode, &D::memory_ordered, &D::forward_progress}) {
    if (detail::has_member(target, member)) descriptor.*member = 1;
  }
  return descriptor;
}

void assign_user_sgprs(KernelDescriptor& d, const amd::Target& target) {
  d.user_sgpr_count = detail::enabled_user_sgprs(d);
  if (target.has(amd::Feature::user_sgpr_init_bug) && d.wave() == amd::wave32) {
    const std::uint32_t system = d.system_sgpr_workgroup_id_x + d.system_sgpr_workgroup_id_y +
                                 d.system_sgpr_workgroup_id_z + d.system_sgpr_workgroup_info;
    d.user_sgpr_count = std::max(d.user_sgpr_count, detail::inputs_with_init_bug - system);
  }
}

InputSgprs input_sgprs(const KernelDescriptor& descriptor, const amd::Target& target) {
  InputSgprs inputs;
  const auto take = [&inputs](std::uint32_t enabled, std::uint32_t size) -> std::optional<std::uint8_t> {
    if (enabled == 0) return std::nullopt;
    return static_cast<std::uint8_t>(std::exchange(inputs.count, inputs.count + size));
  };
  inputs.private_segment_buffer = take(descriptor.user_sgpr_private_segment_buffer, 4);
  inputs.dispatch_ptr = take(descriptor.user_sgpr_dispatch_ptr, 2);
  inputs.queue_ptr = take(descriptor.user_sgpr_queue_ptr, 2);
  inputs.kernarg_segment_ptr = take(descriptor.user_sgpr_kernarg_segment_ptr, 2);
  inputs.dispatch_id = take(descriptor.user_sgpr_dispatch_id, 2);
  inputs.flat_scratch_init = take(descriptor.user_sgpr_flat_scratch_init, 2);
  inputs.private_segment_size = take(descriptor.user_sgpr_private_segment_size, 1);
  inputs.kernarg_preload =
      take(descriptor.user_sgpr_kernarg_preload_length, descriptor.user_sgpr_kernarg_preload_length);
  inputs.count = std::max(inputs.count, descriptor.user_sgpr_count);
  if (!target.has(amd::Feature::architected_sgprs)) {
    inputs.workgroup_id = {take(descriptor.system_sgpr_workgroup_id_x, 1),
                           take(descriptor.system_sgpr_workgroup_id_y, 1),
                           take(descriptor.system_sgpr_workgroup_id_z, 1)};
  }
  inputs.workgroup_info = take(descriptor.system_sgpr_workgroup_info, 1);
  if (detail::scratch_by_hand(target))
    inputs.private_segment_wavefront_offset = take(descriptor.enable_private_segment, 1);
  return inputs;
}

Result<DescriptorBytes> pack_descriptor(const KernelDescriptor& descriptor, const amd::Target& target, Setting xnack) {
  using namespace detail;
  Errors errors;
  for (DescriptorFault& fault : check_descriptor(descriptor, target, xnack))
    errors.push_back({fault.code, std::move(fault.message)});
  if (!errors.empty()) return errors;
  DescriptorBytes bytes{};
  for (const DescriptorField& field : fields) {
    if (field.width != 0 && field.exists(target)) put(bytes, {field.bit, field.width}, descriptor.*field.member);
  }
  put(bytes, vgpr_granules,
      granules_less_one(descriptor.next_free_vgpr, target.vgpr_encoding_granule(descriptor.wave())));
  put(bytes, sgpr_granules, stored_sgpr_granules(descriptor, target, xnack));
  put(bytes, accum_granules, granules_less_one(descriptor.accum_offset, accum_granule));
  return bytes;
}

KernelDescriptor unpack_descriptor(std::span<const std::uint8_t, descriptor_size> bytes, const amd::Target& target,
                                   Setting xnack) {
  using namespace detail;
  KernelDescriptor descriptor;
  for (const DescriptorField& field : fields) {
    if (field.width != 0 && field.exists(target)) descriptor.*field.member = get(bytes, {field.bit, field.width});
  }
  descriptor.next_free_vgpr = (get(bytes, vgpr_granules) + 1) * target.vgpr_encoding_granule(descriptor.wave());
  if (target.has(Feature::unified_accumulators))
    descriptor.accum_offset = (get(bytes, accum_granules) + 1) * accum_granule;
  if (!counts_sgprs(target)) {
    descriptor.next_free_sgpr = target.sgpr_count;
    descriptor.reserve_vcc = 1;
    return descriptor;
  }
  const std::uint32_t granules = get(bytes, sgpr_granules);
  descriptor.next_free_sgpr = std::min((granules + 1) * sgpr_granule - extra_sgprs_of(descriptor, target, xnack),
                                       max_next_free_sgpr(descriptor, target, xnack));
  if (target.generation >= gfx8 && stored_sgpr_granules(descriptor, target, xnack) < granules) {
    // The last granule holds only special registers.
    descriptor.reserve_vcc = 1;
    descriptor.reserve_flat_scratch = flat_scratch_by_hand(target) ? 1 : 0;
  }
  return descriptor;
}

}  // namespace gpuir::object
