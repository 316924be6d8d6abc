// An image operation as the texture unit takes it, but for its descriptors and data.
#pragma once

#include <optional>

#include "gpuir/passes/amd/isel/numbers.hpp"
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {

struct ImageRequest {
  Opcode opcode{};
  ImageFields fields{};
  Words words{};  ///< Of the address.
  std::size_t first_coordinate = 0;
  Words operands{};  ///< The words in VGPRs, in as many operands as the target takes.
};

/// Computes the address of an operation on an image that is no texel buffer. Nothing if the target lacks the opcode.
std::optional<ImageRequest> make_image_request(Selection& s, ssa::Value value);

Words address_operands(Emitter& out, Opcode opcode, std::span<const Operand> words);

/// GFX9 has no 1D images of its own: their descriptors say 2D.
constexpr bool is_1d_as_2d(const ssa::Image& image, const Target& target) {
  return image.dimension == ssa::Dimension::d1 && target.generation == Generation::gfx9;
}

/// A direction on a cube, as a place from 1 to 2 on a face. Gradients become those on that face.
struct CubePoint {
  std::array<Operand, 3> coordinates;
  std::array<std::array<Operand, 3>, 2> gradients;
};
/// The last coordinate is the face, plus 8 times `layer` if that is given.
CubePoint project_on_cube(Emitter& out, const CubePoint& direction, const Operand& layer);

}  // namespace gpuir::amd::detail
