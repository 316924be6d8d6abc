#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/passes/ssa/emitter.hpp"
#include "gpuir/ssa/image.hpp"

namespace gpuir::ssa::detail {

/// Emits an image operation with the optional operands that are present. An operation with channels needs only the
/// scalar of its type.
Value emit_image(Emitter& out, Instruction instruction, const ImageOperands& operands);

/// Makes each image operation give only the channels that are used, and at 16 bits if that is all that is kept.
class TexelTrimmer {
 public:
  /// `in` should have no dead code.
  void plan(const Function& in, const PrepareOptions& options);
  /// Stands in for emitting the image operation at `at`, and gives a value of its old type.
  Value emit(Value at, Instruction instruction, std::span<const Value> operands, Emitter& out) const;

 private:
  struct Use {
    std::uint8_t components = 0;
    bool is_wide = false;  ///< Some user does more than round it to 16 bits.
  };

  bool narrows_ = false;
  std::vector<Use> uses_;  // by value
};

}  // namespace gpuir::ssa::detail
