#pragma once

#include <utility>
#include <vector>

#include "gpuir/passes/amd/image/request.hpp"
#include "gpuir/passes/amd/isel/inputs.hpp"

namespace gpuir::amd::detail {

/// Selects the operations on images and texel buffers.
class Images {
 public:
  Images(Selection& selection, Inputs& inputs) : s_(selection), inputs_(inputs) {}

  bool select(ssa::Value value);
  /// Computes the address of a later operation now, and gives the values that hold it.
  Words compute_address_early(ssa::Value value);

 private:
  Selection& s_;
  Inputs& inputs_;
  std::vector<std::pair<ssa::Value, ImageRequest>> early_;
};

/// The dwords of what an operation stores or exchanges, with the value to compare with last.
Words texel_data(Selection& s, const ssa::Instruction& instruction);

/// The words of the result of an operation on a texel buffer; nothing if the target cannot do it.
std::optional<Words> access_texel_buffer(Selection& s, ssa::Value value, const Operand& descriptor);

}  // namespace gpuir::amd::detail
