// Where descriptors are: in a driver's tables, or behind the pointers among a kernel's arguments.
#include <algorithm>
#include <bit>
#include <string>

#include "gpuir/passes/amd/isel/inputs.hpp"
#include "gpuir/passes/amd/isel/launch.hpp"

namespace gpuir::amd::detail {
namespace {

Address element_of(Emitter& out, Address array, const Operand& element, std::uint32_t count, std::uint32_t stride) {
  if (element.is_constant() || count == 1) {
    array.immediate += std::min(element.is_constant() ? element.bits() : 0, count - 1) * stride;
  } else if (std::has_single_bit(stride)) {
    array.offset = binary(out, ssa::Op::shl, element, Operand::constant(std::countr_zero(stride)));
  } else {
    array.offset = binary(out, ssa::Op::mul, element, Operand::constant(stride));
  }
  return array;
}

}  // namespace

// The latest few loads are shared. More would keep too many SGPRs busy.
Operand Inputs::load_fixed(const Address& address, unsigned dwords) {
  constexpr unsigned most_kept_dwords = 44;
  std::erase_if(kept_, [&](const Kept& kept) { return kept.arm_end <= s_.position; });
  const auto found = std::ranges::find_if(
      kept_, [&](const Kept& kept) { return kept.address == address && kept.value.dwords() == dwords; });
  if (found != kept_.end()) {
    std::rotate(found, found + 1, kept_.end());
    return kept_.back().value;
  }
  const Operand value = load_scalar(s_, address, dwords);
  if (s_.arm_end <= s_.position) return value;
  kept_.push_back({address, value, s_.arm_end});
  unsigned total = 0;
  for (const Kept& kept : kept_) total += kept.value.dwords();
  for (; total > most_kept_dwords; kept_.erase(kept_.begin())) total -= kept_.front().value.dwords();
  return value;
}

Address Inputs::table_entry(DescriptorPlace::Kind kind, std::uint32_t set, std::uint32_t binding,
                            const Operand& element) {
  const DescriptorPlace* const place = find_descriptor(launch_->shader, kind, set, binding);
  if (place == nullptr || (element.is_constant() && element.bits() >= place->count)) {
    s_.fail("the driver's ABI has no place for this descriptor of binding " + std::to_string(set) + ':' +
            std::to_string(binding));
    return {s_.program.add_value(scalar_class(2))};
  }
  const Address array{launch_->user_pointer(UserData::Kind::descriptors, place->table), {}, place->offset};
  return element_of(s_, array, element, place->count, place->stride);
}

Operand Inputs::descriptor(DescriptorPlace::Kind kind, const auto& resource, std::uint32_t first_pointer,
                           const Operand& element) {
  if (launch_ != nullptr)
    return load_fixed(table_entry(kind, resource.set, resource.binding, element), descriptor_dwords(kind));
  const Address pointer = element_of(s_, {arguments_, {}, first_pointer}, element, resource.array_size, pointer_size);
  return load_fixed({load_fixed(pointer, 2)}, descriptor_dwords(kind));
}

Operand Inputs::image_descriptor(std::uint32_t index, const Operand& element) {
  const ssa::Image& image = s_.function.interface.images[index];
  return descriptor(descriptor_kind(image), image, launch_ != nullptr ? 0 : image_offsets_[index], element);
}

Operand Inputs::sampler_descriptor(std::uint32_t index, const Operand& element) {
  return descriptor(DescriptorPlace::Kind::sampler, s_.function.interface.samplers[index],
                    launch_ != nullptr ? 0 : sampler_offsets_[index], element);
}

}  // namespace gpuir::amd::detail
