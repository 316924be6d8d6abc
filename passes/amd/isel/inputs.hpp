// The kernel's side of the ABI: the layout of its arguments, and the values that it starts with.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gpuir/passes/amd/isel/access.hpp"
#include "gpuir/passes/amd/isel/launch.hpp"
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {

/// Fills the entry block, which holds nothing else. What the code turns out not to use is removed as dead.
class Inputs {
 public:
  static constexpr std::uint32_t buffer_stride = 16;  ///< A pointer, a size and padding.
  static constexpr std::uint32_t size_offset = 8;
  static constexpr std::uint32_t pointer_size = 8;

  /// A shader has a `launch`, and no arguments.
  Inputs(Selection& selection, Launch* launch);

  bool select(ssa::Value value);

  /// The SGPR pair that points to the arguments, or to a shader's push constants.
  Operand arguments() const {
    return launch_ != nullptr ? launch_->user_pointer(UserData::Kind::push_constants) : arguments_;
  }
  std::uint32_t buffer_offset(std::uint32_t buffer) const { return first_element_[buffer] * buffer_stride; }
  std::uint32_t push_constant_offset() const { return push_constant_offset_; }

  /// Which of all buffers an element of an array is, if that is known.
  std::optional<std::uint32_t> buffer_slot(std::uint32_t buffer, ssa::Value element) const;
  Operand buffer_pointer(std::uint32_t slot) { return argument(slot * buffer_stride, 2); }
  Operand buffer_size(std::uint32_t slot) { return argument(slot * buffer_stride + size_offset, 1); }
  Operand buffer_descriptor(std::uint32_t slot);
  /// False if `value` is no load of push constants that were loaded at the start.
  bool select_push_constant(ssa::Value value);
  Operand constant_address();
  /// The value of `m0` that lets LDS instructions reach all of it, or nothing where they do not ask.
  Operand lds_bound();

  // descriptors.cpp. An element is a scalar, but for `table_entry`.
  /// A scalar load of what does not change.
  Operand load_fixed(const Address& address, unsigned dwords);
  Address table_entry(DescriptorPlace::Kind kind, std::uint32_t set, std::uint32_t binding, const Operand& element);
  Operand image_descriptor(std::uint32_t index, const Operand& element);
  Operand sampler_descriptor(std::uint32_t index, const Operand& element);

 private:
  struct Kept {
    Address address;
    Operand value;
    std::uint32_t arm_end = 0;
  };

  Operand descriptor(DescriptorPlace::Kind kind, const auto& resource, std::uint32_t first_pointer,
                     const Operand& element);
  void start_shader();
  void lay_out_arguments();
  void start();
  std::optional<std::uint32_t> push_constant_place(const ssa::Instruction& instruction) const;
  std::vector<std::uint8_t> find_needed_words() const;
  void preload();
  Operand argument(std::uint32_t offset, unsigned dwords);
  Operand local_id(unsigned axis);
  Operand workgroup_id(unsigned axis);
  Operand subgroup_id();

  Selection& s_;
  Launch* launch_;
  std::vector<std::uint32_t> first_element_;
  std::vector<std::uint32_t> image_offsets_;
  std::vector<std::uint32_t> sampler_offsets_;
  std::uint32_t push_constant_offset_ = 0;
  std::uint32_t workgroup_count_offset_ = 0;
  unsigned local_id_count_ = 0;

  Operand arguments_;
  std::array<Operand, 3> local_ids_;
  std::array<Operand, 3> workgroup_ids_;
  std::vector<Operand> preloaded_;  ///< By the word of the arguments where each starts.
  std::vector<Operand> descriptors_;
  std::vector<Kept> kept_;
  Operand constant_address_;
  Operand lds_bound_;
};

}  // namespace gpuir::amd::detail
