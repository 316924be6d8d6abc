#pragma once

#include <list>
#include <vector>

#include "gpuir/amd/shader.hpp"
#include "gpuir/sim/amd/image/descriptors.hpp"

namespace gpuir::sim::amd::detail {

inline constexpr u32 max_argument_bytes = 1U << 20U;

/// Does a driver's work for the buffers, images and samplers of a dispatch. Code may declare one that it never touches,
/// so a missing one is a fault only when it is.
class Resources {
 public:
  Resources(const Target& target, const Dispatch& dispatch, Memory& memory)
      : target_(target), dispatch_(dispatch), memory_(memory), push_(dispatch.push) {}

  /// Checks them, maps them and puts the addresses that are asked for into the push constants. It comes first.
  Status map();

  [[nodiscard]] const std::vector<u8>& push() const { return push_; }
  [[nodiscard]] const Buffer* find_buffer(Binding binding) const;
  u64 address_of(Binding buffer);

  /// These two give the address of a descriptor.
  Result<u64> pointer_to_image(Binding binding);
  u64 pointer_to_sampler(Binding binding);

  /// Writes the descriptors of a binding's elements into their table, which grows to hold them.
  Status write_descriptors(const DescriptorPlace& place, std::vector<u8>& table);

 private:
  /// Maps bytes that last as long as this object, read-only.
  u64 keep(std::string name, std::vector<u8> bytes);
  [[nodiscard]] const BoundImage* find_image(Binding binding) const;
  [[nodiscard]] Result<Descriptor> describe(const BoundImage& image) const;
  [[nodiscard]] Descriptor describe_sampler(Binding binding) const;
  /// `missing` is the address for what is not given.
  [[nodiscard]] Result<Descriptor> describe(DescriptorPlace::Kind kind, Binding binding, u64 missing) const;

  const Target& target_;
  const Dispatch& dispatch_;
  Memory& memory_;
  std::vector<u8> push_;
  std::vector<u64> buffer_addresses_, image_addresses_;
  std::list<std::vector<u8>> kept_;
};

}  // namespace gpuir::sim::amd::detail
